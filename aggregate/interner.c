#include "aggregate/interner.h"

#include "aggregate/profile.h"

#include <string.h>

enum {
	LARGEST_KEY = 64
};

struct entry {
	int id;
	unsigned words;
	uint32_t key[];
};

static guint hash(const void *item)
{
	const struct entry *entry = item;
	uint64_t mixed = 0;
	for (unsigned i = 0; i < entry->words; i++)
		mixed = (mixed + entry->key[i] + (mixed >> 29)) * 0x9e3779b97f4a7c15U;
	return (guint)(mixed >> 32);
}

static gboolean equal(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;
	return left->words == right->words &&
	       !memcmp(left->key, right->key, left->words * sizeof *left->key);
}

void interner_init(struct interner *interner)
{
	interner->ids = g_hash_table_new_full(hash, equal, g_free, NULL);
}

void interner_deinit(struct interner *interner)
{
	g_hash_table_unref(interner->ids);
}

int *interner_slot(struct interner *interner, const void *key, size_t size)
{
	g_assert(size <= LARGEST_KEY && size % sizeof(uint32_t) == 0);
	struct entry *wanted = g_alloca(sizeof *wanted + LARGEST_KEY);
	*wanted = (struct entry){NONE, size / sizeof(uint32_t)};
	memcpy(wanted->key, key, size);
	struct entry *entry = g_hash_table_lookup(interner->ids, wanted);
	if (!entry) {
		entry = memcpy(g_malloc(sizeof *wanted + size), wanted, sizeof *wanted + size);
		g_hash_table_add(interner->ids, entry);
	}
	return &entry->id;
}
