#include "aggregate/import/regions.h"

int *regions_import(struct profile *profile, struct interner *ids, const struct raw_process *raw)
{
	int *regions = g_new(int, raw->regions->len + 1);
	regions[0] = NONE;
	for (guint number = 1; number <= raw->regions->len; number++) {
		const struct raw_region *found =
			&g_array_index(raw->regions, struct raw_region, number - 1);
		struct region fresh = {profile_intern(profile, found->name), regions[found->parent],
				       .slowest_rank = NONE};
		int *id = INTERNED(ids, TABLE_REGIONS, (intptr_t)fresh.name, fresh.parent);
		if (*id == NONE)
			*id = profile_add(profile, TABLE_REGIONS, &fresh);
		struct region *region = region_at(profile, regions[number] = *id);
		region->entries += (double)found->entries;
		if ((double)found->ns / 1e9 > region->wall_s) {
			region->wall_s = (double)found->ns / 1e9;
			region->slowest_rank = raw->rank;
		}
	}
	return regions;
}

struct raw_region_times *regions_timers(const struct thread_import *import)
{
	const GArray *own = import->raw->regions;
	struct raw_region_times *timers = g_new0(
		struct raw_region_times, profile_count(import->places->profile, TABLE_REGIONS) + 1);
	for (guint number = 1; number < own->len; number++) {
		int region = process_region(import->process, number);
		if (region != NONE)
			timers[region + 1] = g_array_index(own, struct raw_region_times, number);
	}
	return timers;
}
