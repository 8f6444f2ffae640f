// Gives equal keys the same id. A key is a few ints, or a struct without padding.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct interner {
	struct interner_bucket *buckets; // 2 to the power of `bits`, at most half of them in use
	unsigned bits;
	size_t count;
	GPtrArray *blocks; // of entries
	char *next;        // in the last block, which has `room` bytes left
	size_t room;
};

void interner_init(struct interner *interner);
void interner_deinit(struct interner *interner);

// Where the key's id is kept: NONE for a new key, which the caller then sets. Stays valid.
int *interner_slot(struct interner *interner, const void *key, size_t size);
#define INTERNED(interner, ...)                                                                    \
	interner_slot(interner, (const int64_t[]){__VA_ARGS__},                                    \
		      sizeof((const int64_t[]){__VA_ARGS__}))
