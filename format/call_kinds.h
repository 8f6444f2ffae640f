// The kinds of call in calls.def and io_calls.def.
#pragma once

#include <stdbool.h>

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
	CALL_CREATE, // a communicator or window
	// On files
	CALL_READ,
	CALL_WRITE,
	CALL_SYNC,
	CALL_OPEN,
	CALL_METADATA,
	// The collectives
	CALL_BARRIER,
	CALL_ONE_TO_ALL,
	CALL_ALL_TO_ONE,
	CALL_ALLREDUCE, // also scans
	CALL_ALLGATHER,
	CALL_ALLTOALL,
	CALL_NEIGHBORS,
};

enum call_form {
	CALL_BLOCKS,
	CALL_POSTS,    // returns a request at once
	CALL_PREPARES, // makes a persistent request
};

// A row gives its kind as SEND, POSTS(SEND), PREPARES(SEND) or REPEATED(SEND), which makes one
// number.
enum {
	CALL_REPEATED_UNIT = 128,
	CALL_FORM_UNIT = 256
};
#define CALL_POSTS(kind) (CALL_##kind + CALL_POSTS * CALL_FORM_UNIT)
#define CALL_REPEATED(kind) (CALL_##kind + CALL_REPEATED_UNIT)
#define CALL_PREPARES(kind) (CALL_##kind + CALL_PREPARES * CALL_FORM_UNIT)

static inline enum call_kind call_kind_of_row(int row)
{
	return row % CALL_REPEATED_UNIT;
}

static inline bool call_kind_is_on_files(enum call_kind kind)
{
	return kind >= CALL_READ && kind <= CALL_METADATA;
}
