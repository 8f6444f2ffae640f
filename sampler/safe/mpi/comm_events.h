// The messages and collectives that a thread takes part in, and a bounded log of them from which
// the merge works out who waited for whom (docs/waits.md). Signal-safe.
#pragma once

#include "sampler/safe/mpi/channels.h"
#include "sampler/safe/mpi/history.h"

struct contact_entry {
	struct log_header header;
	uint64_t id;
	uint64_t since, posted, start, end; // ticks
	int peer;
	uint32_t site, node, trail, of_call;
	uint8_t role;
	bool is_unnumbered;
};

struct ended_call {
	uint32_t site, node;        // the node is 0 if the call's stack was not taken
	uint64_t began, start, end; // the first is that of the polling which led to it
	uint64_t bytes;
	bool found_nothing;
};

enum {
	MOST_CONTACTS = 1024
};

struct contacts {
	uint32_t count; // that the open call has completed; more than fit are only counted
	uint64_t first_ticks;
	// Calls are held back while a receive of theirs has no number (receive_order.h).
	uint32_t held_call_count, held_count, settled;
	struct log log;
	struct history history;
	struct contact ended[MOST_CONTACTS], held[MOST_CONTACTS];
	struct held_call {
		struct ended_call call;
		uint32_t count;
	} held_calls[MOST_CONTACTS];
};

// `first_ticks` is when the thread began, or started MPI.
struct contacts *contacts_create(uint64_t first_ticks);
// Traces a call with the contacts that it ended, and logs them if the call is chosen.
void contacts_close_call(struct contacts *contacts, const struct ended_call *call);
// The same for all calls that are still held back. Their receives stay unpaired.
void contacts_release_held(struct contacts *contacts);

static inline unsigned class_of(uint64_t amount)
{
	return amount ? 64 - __builtin_clzll(amount) : 0;
}
