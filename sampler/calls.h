// What a shim needs of the sampler to time calls into a runtime such as MPI.
// The preloaded library exports these. All are thread-safe and keep errno; none is signal-safe.
#pragma once

#include "format/raw.h"

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)

// One thread's totals for one call at one place in the program. Lives as long as the process.
struct call_site;

// Starts timing a call. `name` is told apart by its address and must never be freed.
// `stack` is the caller's stack pointer at the call.
// Returns NULL, and then needs no leave, inside another timed call or where nothing is recorded.
struct call_site *sample_run_call_enter(const char *name, const void *return_address,
					const void *stack);
void sample_run_call_leave(struct call_site *site, uint64_t bytes);

// In place of sample_run_call_enter, for a call that works on a file.
struct call_site *sample_run_file_call_enter(const char *name, const void *return_address,
					     const void *stack);
// The number of a file, and which file the open call works on. 0 stands for an unknown one.
uint32_t sample_run_file_named(const char *path);
void sample_run_call_uses_file(uint32_t file);

// Credits bytes that became known later, such as those of a nonblocking receive. Any thread may.
void sample_run_call_add_bytes(struct call_site *site, uint64_t bytes);

enum {
	ANY_PEER = -2,
	ANY_TAG = -1
};

struct envelope {
	uint64_t communicator; // a name that all its members share
	uint64_t family;       // the same for all communicators of those members
	uint64_t bytes;
	int peer; // a world rank, RAW_OTHER_JOB, ANY_PEER, or -1 for a collective
	int tag;
	enum raw_role role;
	int members; // of the communicator; 0 for MPI_COMM_WORLD
};

static inline bool envelope_is_wildcard(const struct envelope *envelope)
{
	return envelope->peer == ANY_PEER || envelope->tag == ANY_TAG;
}

// A rank's part in one message or collective. All zero if it is not followed.
struct comm_event {
	struct channel *channel;
	struct numbering *numbering;
	struct posting *posting; // while it has neither of those
	uint64_t sequence;
	uint64_t posted, before; // ticks: this event's post, and the channel's previous one or 0
	uint64_t bytes;
	enum raw_role role;
	int tag;
	uint32_t withdrawn; // the numbering's, at the post
};

// These are for the open call. To make an event is to post it and end it.
void sample_run_comm_event_make(const struct envelope *envelope);
void sample_run_comm_event_post(struct comm_event *event, const struct envelope *envelope);
void sample_run_comm_event_repost(struct comm_event *event); // its data is ready only now
// A wildcard needs this before its end: what it received, or NULL if that is not known.
void sample_run_comm_event_match(struct comm_event *event, const struct envelope *message);
void sample_run_comm_event_end(const struct comm_event *event, uint64_t bytes);
// In place of an end: for a receive that was cancelled, and one whose end will not be seen.
void sample_run_comm_event_withdraw(struct comm_event *event);
void sample_run_comm_event_abandon(struct comm_event *event);
void sample_run_calls_may_overlap(bool may_overlap);
// There was no memory to follow a request.
void sample_run_request_lost(void);

// A message or collective that the open call is waiting for.
struct partner {
	struct envelope envelope;
	bool has_bytes;
	bool is_optional; // the call may end without it: it may have completed, or another may do
};
// Fills in at most `most`, and returns how many. It is called from the thread's signal handler.
typedef unsigned list_partners(struct partner *partners, unsigned most);
void sample_run_partners_come_from(list_partners *lister);

// Language bindings and other tools stand between the program and the shim. The call site is the
// first caller for which `is_between` is false. It is asked about once for each return address.
void sample_run_call_skip(bool (*is_between)(const char *module_path, const void *pc));

// `name` may be any address, and is read up to a NUL or `length`.
void sample_run_pcontrol(int level, const char *name, uint64_t length);

// MPI has started, or is finished. Call these after leaving MPI_Init and MPI_Finalize.
void sample_run_mpi_started(int rank, int size, const char *library);
void sample_run_mpi_finished(void);
// Saves everything: call this before passing MPI_Abort on.
void sample_run_mpi_aborting(int code);
// This process uses an MPI for which there is no shim; the report passes `why` on.
void sample_run_mpi_untimed(const char *why);

#pragma GCC visibility pop
