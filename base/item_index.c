#include "base/item_index.h"

#include <stdint.h>
#include <string.h>

void item_index_deinit(struct item_index *index)
{
	g_free(index->buckets);
	*index = (struct item_index){0};
}

// The item's bucket, or the free one where it belongs.
static guint *bucket_of(const struct item_index *index, const GArray *items, const int *item,
			size_t size)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < size / sizeof *item; i++)
		hash = (hash + (unsigned)item[i] + (hash >> 29)) * 0x9e3779b97f4a7c15U;
	size_t mask = ((size_t)1 << index->bits) - 1, at = hash >> (64 - index->bits);
	while (index->buckets[at] &&
	       memcmp(items->data + (index->buckets[at] - 1) * size, item, size) != 0)
		at = (at + 1) & mask;
	return &index->buckets[at];
}

int item_index_add(struct item_index *index, GArray *items, const void *item, size_t size)
{
	if (!index->buckets || items->len >> (index->bits - 1)) {
		g_free(index->buckets);
		index->bits = g_bit_storage(items->len) + 1;
		index->buckets = g_new0(guint, (size_t)1 << index->bits);
		for (guint i = 0; i < items->len; i++)
			*bucket_of(index, items, (const int *)(items->data + i * size), size) =
				i + 1;
	}
	guint *bucket = bucket_of(index, items, item, size);
	if (!*bucket)
		*bucket = g_array_append_vals(items, item, 1)->len;
	return (int)*bucket - 1;
}
