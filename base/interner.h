// Gives equal keys the same id. A key is a few ints, or a struct without padding.
#pragma once

#include <glib.h>
#include <stdbool.h>

// All zeros is an empty one.
typedef struct interner {
	struct interner_bucket *buckets; // 2 to the power of `bits`, at most half of them in use
	unsigned bits;
	size_t count;
	GSList *blocks; // of entries
	char *next;     // in the last block, which has `room` bytes left
	size_t room;
} Interner;

// Leaves it empty.
void interner_deinit(struct interner *interner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interner, interner_deinit)

// Where the key's id is kept: NONE for a new key, which the caller then sets. Stays valid.
int *interner_slot(struct interner *interner, const void *key, size_t size);
// Adds nothing.
bool interner_has(const struct interner *interner, const void *key, size_t size);
#define INTERNED(interner, ...)                                                                    \
	interner_slot(interner, (const int64_t[]){__VA_ARGS__},                                    \
		      sizeof((const int64_t[]){__VA_ARGS__}))
