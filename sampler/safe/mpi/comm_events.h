// The messages and collectives that a thread takes part in, and a bounded log of them from which
// the merge works out who waited for whom (docs/internals/waits.md). Signal-safe.
#pragma once

#include "sampler/safe/mpi/channels.h"
#include "sampler/safe/mpi/history.h"

struct comm_log_entry {
	struct log_header header;
	uint64_t id;
	uint64_t since, posted, start, end; // ticks
	int peer;
	uint32_t site, node, lead_up, of_call;
	uint8_t role;
	bool is_unnumbered;
};

struct ended_call {
	uint32_t site, node; // the node is 0 if the call's stack was not taken
	uint64_t began;      // the start of the polling that led to the call
	uint64_t start, end;
	uint64_t bytes;
	bool found_nothing;
};

enum {
	MOST_COMM_EVENTS = 1024
};

// One site's calls for messages with the same number, as when a rank hears from all others in turn.
struct sweep {
	const struct channel *first;
	uint64_t sequence;
	uint32_t calls;
};

struct comm_log {
	uint32_t count; // that the open call has completed; more than fit are only counted
	uint64_t first_ticks;
	// Calls are held back while a receive of theirs has no number (receive_order.h).
	uint32_t held_call_count, held_count, late_numberings;
	struct log entries;
	struct history history;
	struct sweep sweeps[64]; // by site
	uint16_t leaders[2 *
			 MOST_COMM_EVENTS]; // of a large call: a hash table by peer and direction
	struct comm_event ended[MOST_COMM_EVENTS], held[MOST_COMM_EVENTS];
	struct held_call {
		struct ended_call call;
		uint32_t count;
	} held_calls[MOST_COMM_EVENTS];
};

// `first_ticks` is when the thread began, or started MPI.
struct comm_log *comm_log_create(uint64_t first_ticks);
// Traces a call with the communication events that it ended, and logs them if the call is chosen.
void comm_log_close_call(struct comm_log *comm_events, const struct ended_call *call);
// The same for all calls that are still held back. Their receives stay unpaired.
void comm_log_release_held(struct comm_log *comm_events);

static inline unsigned class_of(uint64_t amount)
{
	return amount ? 64 - __builtin_clzll(amount) : 0;
}
