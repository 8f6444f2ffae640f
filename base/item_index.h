// Finds an array's items by their bytes. An interner would hold a copy of each, and so take five
// times the memory.
#pragma once

#include <glib.h>

// All zeros is an empty one.
struct item_index {
	guint *buckets; // an item's index plus 1, or 0; 2 to the power of `bits`
	unsigned bits;
};

void item_index_deinit(struct item_index *index);
// The index of the item, which is appended if it is new. Items are structs of ints.
int item_index_add(struct item_index *index, GArray *items, const void *item, size_t size);
