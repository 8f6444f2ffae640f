#include "symbolize/range_map.h"

GArray *range_map_create(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct range));
}

void range_map_add(GArray *map, uint64_t start, uint64_t end, void *value)
{
	// Until the map is sealed, `reach` keeps the order of arrival.
	struct range range = {start, end, value, map->len};
	if (start < end)
		g_array_append_val(map, range);
}

DEFINE_ORDER(by_last_added, struct range, -(int64_t)item->reach)
DEFINE_ORDER_THEN(compare_ranges, struct range, item->start, by_last_added)

void range_map_seal(GArray *map)
{
	g_array_sort(map, compare_ranges);
	uint64_t reach = 0;
	for_each (struct range, range, map)
		range->reach = reach = MAX(reach, range->end);
}

static size_t count_started(const GArray *map, uint64_t address)
{
	return count_leading(struct range, map, item->start <= address);
}

const struct range *range_map_find(const GArray *map, uint64_t address)
{
	for (size_t i = count_started(map, address); i-- > 0;) {
		const struct range *range = &g_array_index(map, struct range, i);
		if (range->reach <= address)
			break;
		if (address < range->end)
			return range;
	}
	return NULL;
}

void *range_map_value(const GArray *map, uint64_t address)
{
	const struct range *range = range_map_find(map, address);
	return range ? range->value : NULL;
}

void range_map_narrow(const GArray *map, uint64_t address, struct range *bounds)
{
	size_t next = count_started(map, address);
	if (next < map->len)
		bounds->end = MIN(bounds->end, g_array_index(map, struct range, next).start);
	uint64_t reach = next ? g_array_index(map, struct range, next - 1).reach : 0;
	if (reach <= address)
		bounds->start = MAX(bounds->start, reach);
}
