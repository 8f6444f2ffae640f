// The containers of the sampler. Each has one writer at a time and any number of readers,
// so nothing in them ever moves or is freed. Zeroed ones are empty. Signal-safe.
#pragma once

#include "sampler/safe/system/sys.h"

// An array that grows by chunks, each twice the one before.
enum {
	POOL_FIRST_CHUNK_BITS = 7,
	POOL_CHUNKS = 24
};
struct pool {
	uint32_t count;
	char *chunks[POOL_CHUNKS];
};

static inline void *pool_at(const struct pool *pool, uint32_t index, size_t item_size)
{
	uint32_t position = index + (1U << POOL_FIRST_CHUNK_BITS);
	int bit = 31 - __builtin_clz(position);
	return pool->chunks[bit - POOL_FIRST_CHUNK_BITS] + (position - (1U << bit)) * item_size;
}

// The item after the last, or NULL without memory. Readers see it after pool_publish.
void *pool_prepare(struct pool *pool, size_t item_size);
static inline uint32_t pool_publish(struct pool *pool)
{
	STORE(pool->count, pool->count + 1);
	return pool->count - 1;
}

// From keys other than 0 to pointers.
struct map {
	struct map_table *table;
	uint32_t count;
};
struct map_table {
	uint64_t mask;
	struct map_slot {
		uint64_t key;
		void *item;
	} slots[];
};

static inline struct map_slot *map_slot_of(struct map_table *table, uint64_t key)
{
	for (uint64_t i = key * 0x9e3779b97f4a7c15U >> 36;; i++) {
		struct map_slot *slot = &table->slots[i & table->mask];
		uint64_t found = LOAD(slot->key);
		if (found == key || !found)
			return slot;
	}
}

static inline void *map_get(const struct map *map, uint64_t key)
{
	struct map_table *table = LOAD(map->table);
	struct map_slot *slot = table ? map_slot_of(table, key) : NULL;
	return slot && LOAD(slot->key) == key ? LOAD(slot->item) : NULL;
}

// Adds or replaces. Fails only without memory.
bool map_put(struct map *map, uint64_t key, void *item);

struct strings {
	char *space;
	size_t left;
};

// A lasting copy of a string no longer than a path, or NULL without memory.
const char *strings_keep(struct strings *strings, const char *string);
