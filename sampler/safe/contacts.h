// The messages and collectives that a thread takes part in, and a bounded log of them from which
// the merge works out who waited for whom (docs/waits.md). Signal-safe.
#pragma once

#include "sampler/calls.h"
#include "sampler/safe/history.h"
#include "sampler/safe/tables.h"

// Messages in one direction between two ranks, with one class of tags in one communicator; or one
// communicator's collectives. Both ends number them alike, and need not talk to do so.
struct channel {
	uint64_t id; // the same at both ends
	uint64_t sequence;
	uint64_t last_posted, last_ended; // ticks
	uint64_t bytes;
	int peer;
	bool sends;
	uint32_t index;
	uint64_t communicator;
	uint64_t written; // belongs to the raw writer
};

// Of the process.
extern struct pool channels;
extern struct map channels_by_key;

struct contact_entry {
	struct log_header header;
	uint64_t id;
	uint64_t since, posted, start, end; // ticks
	int peer;
	uint32_t site, node, trail, of_call;
	enum raw_role role;
};

enum {
	MOST_CONTACTS = 64,
	// Tags may count steps, without end. Messages of one class mostly arrive in order too.
	TAG_CLASSES = 13,
};

struct contacts {
	// Those that the open call has completed; more are only counted.
	uint32_t count;
	struct contact ended[MOST_CONTACTS];
	struct log log;
	struct history history;
};

struct channel *channel_add(uint64_t key, uint64_t communicator, int peer, unsigned tag_class,
			    bool sends);

// NULL at a limit. `peer` is a world rank, or -1 for a collective.
static inline struct channel *channel_find(uint64_t communicator, int peer, int tag, bool sends)
{
	unsigned tag_class = (unsigned)tag % TAG_CLASSES;
	uint64_t key =
		(communicator + ((uint64_t)(peer + 1) << 8 | tag_class << 2 | sends << 1)) | 1;
	struct channel *channel = map_get(&channels_by_key, key);
	return channel ? channel : channel_add(key, communicator, peer, tag_class, sends);
}

void channels_forget(void);

struct contacts *contacts_create(void);
// Logs the ended contacts, if their call is chosen. `node` is 0 if its stack was not taken.
void contacts_close_call(struct contacts *contacts, uint32_t site, uint32_t node, uint64_t start,
			 uint64_t end);

static inline unsigned class_of(uint64_t amount)
{
	return amount ? 64 - __builtin_clzll(amount) : 0;
}
