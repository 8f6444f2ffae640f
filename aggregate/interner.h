// Gives equal keys the same id. A key is a few ints, or a struct without padding.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct interner {
	GHashTable *ids;
};

void interner_init(struct interner *interner);
void interner_deinit(struct interner *interner);

// Where the key's id is kept: NONE for a new key, which the caller then sets. Stays valid.
int *interner_slot(struct interner *interner, const void *key, size_t size);
#define INTERNED(interner, ...)                                                                    \
	interner_slot(interner, (const int64_t[]){__VA_ARGS__},                                    \
		      sizeof((const int64_t[]){__VA_ARGS__}))
