// A merge looks up every context of every rank here. With GHashTable, its calls through pointers
// and an allocation for each key, that was a quarter of the merge.
#include "base/interner.h"

#include "base/none.h"

#include <stdint.h>
#include <string.h>

enum {
	FIRST_BITS = 5
};

struct interned {
	int id;
	uint32_t words, key[];
};

struct interner_bucket {
	uint64_t hash;
	struct interned *entry; // NULL if it is free
};

void interner_deinit(struct interner *interner)
{
	g_free(interner->buckets);
	g_slist_free_full(interner->blocks, g_free);
	*interner = (struct interner){0};
}

static uint32_t word_at(const void *key, size_t index)
{
	uint32_t word;
	memcpy(&word, (const char *)key + index * sizeof word, sizeof word);
	return word;
}

static bool has_key(const struct interned *entry, const void *key, size_t words)
{
	uint32_t difference = entry->words != words;
	for (size_t i = 0; i < words && !difference; i++)
		difference = entry->key[i] ^ word_at(key, i);
	return !difference;
}

// The key's bucket, or the free one where it belongs.
static inline struct interner_bucket *bucket_of(const struct interner *interner, uint64_t hash,
						const void *key, size_t words)
{
	size_t mask = ((size_t)1 << interner->bits) - 1;
	for (size_t at = hash >> (64 - interner->bits);; at = (at + 1) & mask) {
		struct interner_bucket *bucket = &interner->buckets[at];
		if (!bucket->entry || (bucket->hash == hash && has_key(bucket->entry, key, words)))
			return bucket;
	}
}

static void grow(struct interner *interner)
{
	size_t count = (size_t)1 << interner->bits++;
	g_autofree struct interner_bucket *old = interner->buckets;
	interner->buckets = g_new0(struct interner_bucket, 2 * count);
	for (const struct interner_bucket *bucket = old; bucket < old + count; bucket++)
		if (bucket->entry)
			*bucket_of(interner, bucket->hash, bucket->entry->key,
				   bucket->entry->words) = *bucket;
}

static struct interned *add_entry(struct interner *interner, const void *key, size_t size)
{
	size_t needed = sizeof(struct interned) + size;
	if (interner->room < needed) {
		interner->room = needed * (interner->count + 16);
		interner->next = g_malloc(interner->room);
		interner->blocks = g_slist_prepend(interner->blocks, interner->next);
	}
	struct interned *entry = (struct interned *)interner->next;
	*entry = (struct interned){NONE, size / sizeof(uint32_t)};
	memcpy(entry->key, key, size);
	interner->next += needed;
	interner->room -= needed;
	return entry;
}

static inline uint64_t hash_of(const void *key, size_t words)
{
	uint64_t hash = words;
	for (size_t i = 0; i < words; i++)
		hash = (hash + word_at(key, i) + (hash >> 29)) * 0x9e3779b97f4a7c15U;
	return hash;
}

bool interner_has(const struct interner *interner, const void *key, size_t size)
{
	size_t words = size / sizeof(uint32_t);
	return interner->buckets && bucket_of(interner, hash_of(key, words), key, words)->entry;
}

int *interner_slot(struct interner *interner, const void *key, size_t size)
{
	g_assert(size % sizeof(uint32_t) == 0);
	if (!interner->buckets) {
		interner->bits = FIRST_BITS;
		interner->buckets = g_new0(struct interner_bucket, 1 << FIRST_BITS);
	}
	size_t words = size / sizeof(uint32_t);
	uint64_t hash = hash_of(key, words);
	struct interner_bucket *bucket = bucket_of(interner, hash, key, words);
	if (bucket->entry)
		return &bucket->entry->id;
	struct interned *entry = add_entry(interner, key, size);
	*bucket = (struct interner_bucket){hash, entry};
	if (++interner->count > (size_t)1 << (interner->bits - 1))
		grow(interner);
	return &entry->id;
}
