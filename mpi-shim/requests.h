// Notes on requests, whose bytes and waits belong to later calls than the one that made them.
// Thread-safe, and bounded: about 390,000 notes at once, in 50 MB.
#pragma once

#include "mpi-shim/contacts.h"

enum note_kind {
	NOTE_NONE,
	NOTE_FOLLOWED, // a send or a collective
	NOTE_RECEIVE,
	NOTE_PERSISTENT_RECEIVE,
	NOTE_PERSISTENT_SEND,
};

struct note {
	MPI_Request request;
	uint8_t kind;
	bool is_under_way;
	// MPI may hand a completed request's handle to another thread before its note is gone.
	uint32_t serial;
	union {
		struct call_site *site; // that gets what arrives
		uint64_t bytes;         // that each start sends
	};
	struct address address;
	struct contact contact;
};

// Set if MPI calls will not overlap, which spares the locks and the copies of notes.
extern bool requests_are_serial __attribute__((visibility("hidden")));

// Each is for a request that was just made, and replaces any note that its handle had.
void request_forget(MPI_Request request);
void request_follow(MPI_Request request, const struct envelope *envelope); // NULL for no contact
// False without room.
bool request_expect(MPI_Request request, struct call_site *site, struct address address);
// These two return the bytes of the call that made the request, which are none.
uint64_t request_keep_send(MPI_Request request, struct address address, uint64_t bytes);
uint64_t request_keep_receive(MPI_Request request, struct address address);

// Returns the bytes that are sent now. What is received is credited to `site` on completion.
uint64_t requests_start(int count, const MPI_Request *requests, struct call_site *site);

// Copies the notes of requests that are about to be waited for, while the handles are still the
// caller's. Returns whether any is under way.
bool requests_look_up(int count, const MPI_Request *requests, struct note *notes);
// Ends the request of such a copy, and credits what arrived. The status is NULL after a failure.
// If requests are serial, the copy needs only the handle.
void request_complete(const struct note *copy, const MPI_Status *status);
