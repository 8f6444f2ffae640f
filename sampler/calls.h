// What a shim needs of the sampler to time calls into a runtime such as MPI.
// The preloaded library exports these. All are thread-safe and keep errno; none is signal-safe.
#pragma once

#include "sampler/raw_format.h"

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

// Credits bytes that became known later, such as those of a nonblocking receive. Any thread may.
void sample_run_call_add_bytes(struct call_site *site, uint64_t bytes);

// The open call was a test or probe, and nothing was there.
void sample_run_call_found_nothing(void);

// A rank's part in one message or collective.
struct contact {
	struct channel *channel; // NULL if it cannot be matched
	uint64_t sequence, posted,
		before; // the last two in ticks: this one's post, and the last one's
	enum raw_role role;
	int tag;
	uint64_t bytes;
};

struct envelope {
	uint64_t communicator; // a name that all its members share
	uint64_t bytes;
	int peer; // a world rank, or negative if that is not known
	int tag;
	enum raw_role role;
};

// These four are for the open call. The first both posts and ends a contact.
void sample_run_contact_make(const struct envelope *envelope);
void sample_run_contact_post(struct contact *contact, const struct envelope *envelope);
void sample_run_contact_end(const struct contact *contact, uint64_t bytes);
void sample_run_contact_withdraw(const struct contact *contact); // a cancelled receive
void sample_run_calls_are_serialized(void);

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
