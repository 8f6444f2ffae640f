// Notes on the requests whose bytes are counted by a later call than the one that made them.
// Thread-safe, and bounded: about 390,000 notes at once, in 16 MB.
#pragma once

#include "mpi-shim/library.h"
#include "sampler/calls.h"

enum note_kind {
	NOTE_NONE,
	NOTE_RECEIVE,
	NOTE_PERSISTENT_RECEIVE,
	NOTE_PERSISTENT_SEND,
};

struct note {
	MPI_Request request;
	enum note_kind kind;
	// MPI may hand a completed request's handle to another thread before its note is gone.
	uint32_t serial;
	struct call_site *site; // that gets what arrives; NULL unless a receive is under way
	uint64_t bytes;         // that each start sends
};

// Says that MPI calls will not overlap, which spares the locks.
void requests_are_serialized(void);

// Each is for a request that was just made, and replaces any note that its handle had.
void request_forget(MPI_Request request);
bool request_expect(MPI_Request request, struct call_site *site); // false without room
// These two return the bytes of the call that made the request, which are none.
uint64_t request_keep_send(MPI_Request request, uint64_t bytes);
uint64_t request_keep_receive(MPI_Request request);

// Returns the bytes that are sent now. What is received is credited to `site` on completion.
uint64_t requests_start(int count, const MPI_Request *requests, struct call_site *site);

// Copies the notes of requests that are about to be waited for, while the handles are still the
// caller's. Returns whether any is of a receive under way; the others have a NULL site.
bool requests_look_up(int count, const MPI_Request *requests, struct note *notes);
// Credits what arrived for such a copy, and ends the receive.
void request_complete(const struct note *note, uint64_t bytes);
