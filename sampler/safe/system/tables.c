#include "sampler/safe/system/tables.h"

#include <limits.h>
#include <string.h>

void *pool_prepare(struct pool *pool, size_t item_size)
{
	int bit = 31 - __builtin_clz(pool->count + (1U << POOL_FIRST_CHUNK_BITS));
	char **chunk = &pool->chunks[bit - POOL_FIRST_CHUNK_BITS];
	if (!*chunk)
		*chunk = sys_map(item_size << bit);
	return *chunk ? pool_at(pool, pool->count, item_size) : NULL;
}

static bool map_grow(struct map *map)
{
	struct map_table *old = map->table;
	uint64_t slots = old ? 4 * (old->mask + 1) : 128;
	struct map_table *table = sys_map(sizeof *table + slots * sizeof *table->slots);
	if (!table)
		return false;
	table->mask = slots - 1;
	for (uint64_t i = 0; old && i <= old->mask; i++)
		if (old->slots[i].key)
			*map_slot_of(table, old->slots[i].key) = old->slots[i];
	STORE(map->table, table);
	return true;
}

bool map_put(struct map *map, uint64_t key, void *item)
{
	if ((!map->table || map->count >= map->table->mask / 3 * 2) && !map_grow(map))
		return false;
	struct map_slot *slot = map_slot_of(map->table, key);
	map->count += !slot->key;
	STORE(slot->item, item);
	STORE(slot->key, key);
	return true;
}

const char *strings_keep(struct strings *strings, const char *string)
{
	enum {
		SPACE = 4 * PATH_MAX
	};
	size_t size = strlen(string) + 1;
	if (size > strings->left) {
		strings->space = sys_map(SPACE);
		strings->left = strings->space ? SPACE : 0;
	}
	if (!strings->space)
		return NULL;
	strings->left -= size;
	return memcpy(strings->space + strings->left, string, size);
}
