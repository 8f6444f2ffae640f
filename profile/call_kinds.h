// What each timed call is, from its row in format/calls.def or format/io_calls.def.
#pragma once

#include "format/call_kinds.h"
#include "profile/kinds.h"

struct call_type {
	enum call_kind kind;
	enum call_form form;
	enum time_kind time;
	bool is_repeated; // as a poll is: how often it is called depends on how long a wait was
	bool is_mpi;      // MPI-IO too, although its time is I/O
};

// A name that has no row is an MPI call of CALL_OTHER.
struct call_type call_type_of(const char *name);

static inline bool call_is_setup(const char *name)
{
	enum call_kind kind = call_type_of(name).kind;
	return kind == CALL_INIT || kind == CALL_FINALIZE;
}

static inline bool call_is_collective(const char *name)
{
	return call_type_of(name).kind >= CALL_BARRIER;
}

// Whether its time is between ranks, and so would be expected to split into waiting and transfer.
static inline bool call_is_communication(const char *name)
{
	return !call_is_setup(name) && call_type_of(name).time == TIME_MPI;
}
