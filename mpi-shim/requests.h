// Records of requests, whose bytes and waits belong to later calls than the one that made them.
// Thread-safe.
#pragma once

#include "mpi-shim/envelopes.h"

enum persistence {
	ONCE,
	PERSISTENT
};

// A request that has several communication events has a record for each: its parts.
struct request_record {
	MPI_Request request;
	uint32_t part, parts; // `parts` is 0 in a free slot, and counts only in part 0
	// MPI may hand a completed request's handle to another thread before its record is gone.
	uint32_t serial;
	bool is_persistent, is_under_way, is_cancelled;
	bool receives, has_status;
	struct call_site *site; // gets the bytes that arrive; may be NULL
	struct group *group;    // of a wildcard; its memory may have become another's
	struct envelope envelope;
	struct comm_event comm_event;
};

// Set if MPI calls will not overlap, which spares the locks and the copies of records.
extern bool requests_are_serial __attribute__((visibility("hidden")));

// These two are for a request that was just made, and replace any record that its handle had. They
// return the bytes that count for the call that made it.
uint64_t request_track(MPI_Request request, enum persistence persistence, struct envelope envelope);
struct receive {
	struct envelope envelope;
	struct group *group;
	struct call_site *site; // NULL if what arrives counts for no call
	bool has_status;        // false if MPI does not fill it in
};
uint64_t request_track_receive(MPI_Request request, enum persistence persistence,
			       const struct receive *receive);
// Returns the envelope's bytes.
uint64_t request_add_part(MPI_Request request, struct envelope envelope);

// Returns the bytes that are sent now. What is received is credited to `site` on completion.
uint64_t requests_start(int count, const MPI_Request *requests, struct call_site *site);
// These two return their calls' bytes, which are none.
uint64_t request_partition_ready(MPI_Request request);
uint64_t request_cancelled(MPI_Request request);

// For a request that the program frees, whether or not it has completed.
void request_forget(MPI_Request request);

// Copies the records of requests that are about to be waited for, while the handles are still the
// caller's. Returns whether any is under way.
bool requests_look_up(int count, const MPI_Request *requests, struct request_record *records);
// The record for such a copy, or NULL. Signal-safe inside the call that made the copy.
const struct request_record *request_under_way(const struct request_record *copy);
// Ends the request of such a copy, and credits what arrived. After a failure, nothing did, and the
// status is NULL unless it names a message. If requests are serial, the copy needs only the handle.
void request_complete(const struct request_record *copy, const MPI_Status *status, bool has_failed);
