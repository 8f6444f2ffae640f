// What each timed MPI call is, from its row in format/calls.def.
#pragma once

#include "profile/kinds.h"

enum call_kind {
	CALL_OTHER, // may wait, in ways that are not followed
	CALL_LOCAL,
	CALL_INIT,
	CALL_FINALIZE,
	CALL_ABORT,
	CALL_SEND,
	CALL_EXCHANGE,
	CALL_RECEIVE, // also a probe, and a wait for requests
	CALL_POLL,
	CALL_ACCESS, // one-sided
	CALL_EPOCH,  // opens, flushes or closes one-sided access
	CALL_FENCE,
	CALL_FILE,
	CALL_CREATE, // a communicator or window
	// The collectives
	CALL_BARRIER,
	CALL_ONE_TO_ALL,
	CALL_ALL_TO_ONE,
	CALL_ALLREDUCE, // also scans
	CALL_ALLGATHER,
	CALL_ALLTOALL,
	CALL_NEIGHBORS,
};

struct call_type {
	enum call_kind kind;
	enum {
		CALL_BLOCKS,
		CALL_POSTS,    // returns a request at once
		CALL_PREPARES, // makes a persistent request
	} form;
	enum time_kind time;
	bool is_repeated; // as a poll is: how often it is called depends on how long a wait was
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
	return !call_is_setup(name) && call_type_of(name).kind != CALL_FILE;
}
