#include "sampler/safe/regions.h"

#include "sampler/safe/process.h"
#include "sampler/safe/text.h"
#include "sampler/safe/ticks.h"

struct pool regions;
uint32_t regions_of_main_thread;
static struct map numbers; // by parent and name
static uint32_t lock;

void regions_after_fork(void)
{
	lock = 0;
	for (uint32_t number = 1; number <= regions.count; number++)
		region_at(number)->entries = 0;
}

static uint32_t find_or_add(uint32_t parent, const char *name)
{
	uint64_t key = parent;
	for (const char *c = name; *c; c++)
		key = raw_mix(key << 8 ^ key >> 56 ^ (uint8_t)*c);
	uint32_t number = (uintptr_t)map_get(&numbers, key | 1);
	if (number || !sys_lock(&lock, 1000))
		return number;
	number = (uintptr_t)map_get(&numbers, key | 1);
	struct region *region = number || regions.count == RAW_MAX_REGIONS
					? NULL
					: pool_prepare(&regions, sizeof *region);
	if (region) {
		region->parent = parent;
		text_append(region->name, sizeof region->name, name);
		number = pool_publish(&regions) + 1;
		map_put(&numbers, key | 1, (void *)(uintptr_t)number);
	}
	sys_unlock(&lock);
	return number;
}

void regions_begin(struct thread_regions *own, bool is_main, const char *name)
{
	if (!own->ticks)
		STORE(own->ticks, sys_map((RAW_MAX_REGIONS + 1) * sizeof *own->ticks));
	bool has_room = own->ticks && !own->skipped && own->depth < MOST_REGION_DEPTH;
	uint32_t number = has_room ? find_or_add(regions_current(own), name) : 0;
	if (!number) {
		own->skipped++;
		process_lose(RAW_LOST_REGIONS);
		return;
	}
	__atomic_fetch_add(&region_at(number)->entries, 1, __ATOMIC_RELAXED);
	own->open[own->depth] = (struct open_region){number, ticks_now()};
	STORE(own->depth, own->depth + 1);
	if (is_main)
		STORE(regions_of_main_thread, number);
}

static void end_down_to(struct thread_regions *own, uint32_t depth)
{
	for (uint64_t now = ticks_now(); own->depth > depth;) {
		struct open_region open = own->open[own->depth - 1];
		STORE(own->depth, own->depth - 1);
		STORE(own->ticks[open.number],
		      own->ticks[open.number] + ticks_between(open.since, now));
	}
}

void regions_end(struct thread_regions *own, bool is_main, const char *name)
{
	if (own->skipped) {
		own->skipped--;
		return;
	}
	uint32_t depth = own->depth;
	while (depth &&
	       memcmp(region_at(own->open[depth - 1].number)->name, name, strlen(name) + 1) != 0)
		depth--;
	if (!depth) {
		process_lose(RAW_LOST_REGION_ENDS);
		return;
	}
	end_down_to(own, depth - 1);
	if (is_main)
		STORE(regions_of_main_thread, own->depth ? regions_current(own) : 0);
}

void regions_end_all(struct thread_regions *own)
{
	end_down_to(own, 0);
	own->skipped = 0;
}

uint64_t regions_ticks(const struct thread_regions *own, uint32_t number, uint64_t now)
{
	const uint64_t *all = LOAD(own->ticks);
	uint64_t ticks = all ? LOAD(all[number]) : 0;
	for (uint32_t i = 0, depth = LOAD(own->depth); i < depth; i++)
		if (own->open[i].number == number)
			ticks += ticks_between(own->open[i].since, now);
	return ticks;
}
