#include "sampler/safe/sampling/regions.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"
#include "sampler/safe/system/ticks.h"

#include <sys/resource.h>
#include <time.h>

enum {
	// Reading the CPU clock is a system call, which should cost under 1% of the time.
	BETWEEN_READINGS_NS = 50 * NS_PER_US,
	SHORTEST_PAUSE_NS = 10 * NS_PER_US
};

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
	uint64_t key = text_key(parent, name);
	uint32_t number = (uintptr_t)map_get(&numbers, key);
	if (number || !sys_lock(&lock, 1000))
		return number;
	number = (uintptr_t)map_get(&numbers, key);
	struct region *region = number || regions.count == RAW_MAX_REGIONS
					? NULL
					: pool_prepare(&regions, sizeof *region);
	if (region) {
		region->parent = parent;
		text_append(region->name, sizeof region->name, name);
		number = pool_publish(&regions) + 1;
		map_put(&numbers, key, (void *)(uintptr_t)number);
	}
	sys_unlock(&lock);
	return number;
}

static bool has_slept(struct thread_regions *own)
{
	struct rusage usage = {0};
	sys(SYS_getrusage, RUSAGE_THREAD, &usage);
	long before = own->sleeps;
	own->sleeps = usage.ru_nvcsw;
	return own->sleeps != before;
}

// Charges the time since the last mark to the region that the thread is about to leave.
static void charge_since_mark(struct thread_regions *own, uint64_t now)
{
	struct region_times *times = &own->times[regions_current(own)];
	bool is_first = !own->last_mark;
	if (!is_first)
		STORE(times->self, times->self + ticks_between(own->last_mark, now));
	STORE(own->last_mark, now);
	uint64_t ticks = ticks_between(own->clock_ticks, now), ns = ticks_to_ns(ticks);
	if (!is_first && ns < BETWEEN_READINGS_NS)
		return;
	uint64_t cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID), ran_ns = cpu_ns - own->cpu_ns;
	own->clock_ticks = now;
	own->cpu_ns = cpu_ns;
	if (is_first) {
		has_slept(own);
	} else if (ns > ran_ns + SHORTEST_PAUSE_NS) {
		uint64_t off_cpu = scaled(ticks, ns - ran_ns, ns);
		STORE(times->off_cpu, times->off_cpu + off_cpu);
		if (has_slept(own))
			STORE(times->blocked, times->blocked + off_cpu);
	}
}

void regions_begin(struct thread_regions *own, bool is_main, const char *name)
{
	if (!own->times)
		STORE(own->times, sys_map((RAW_MAX_REGIONS + 1) * sizeof *own->times));
	bool has_room = own->times && !own->skipped && own->depth < MOST_REGION_DEPTH;
	uint32_t number = has_room ? find_or_add(regions_current(own), name) : 0;
	if (!number) {
		own->skipped++;
		process_lose(RAW_LOST_REGIONS);
		return;
	}
	__atomic_fetch_add(&region_at(number)->entries, 1, __ATOMIC_RELAXED);
	uint64_t now = ticks_now();
	charge_since_mark(own, now);
	own->open[own->depth] = (struct open_region){number, now};
	STORE(own->depth, own->depth + 1);
	if (is_main)
		STORE(regions_of_main_thread, number);
}

static void end_down_to(struct thread_regions *own, uint32_t depth)
{
	uint64_t now = ticks_now();
	if (own->last_mark)
		charge_since_mark(own, now);
	while (own->depth > depth) {
		struct open_region open = own->open[own->depth - 1];
		STORE(own->depth, own->depth - 1);
		struct region_times *times = &own->times[open.number];
		STORE(times->total, times->total + ticks_between(open.since, now));
	}
}

void regions_end(struct thread_regions *own, bool is_main, const char *name)
{
	if (own->skipped) {
		own->skipped--;
		return;
	}
	uint32_t depth = own->depth;
	while (depth && strcmp(region_at(own->open[depth - 1].number)->name, name) != 0)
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
	STORE(own->last_mark, 0);
}

uint64_t regions_ticks(const struct thread_regions *own, uint32_t number, uint64_t now)
{
	const struct region_times *all = LOAD(own->times);
	uint64_t ticks = all ? LOAD(all[number].total) : 0;
	for (uint32_t i = 0, depth = LOAD(own->depth); i < depth; i++)
		if (own->open[i].number == number)
			ticks += ticks_between(own->open[i].since, now);
	return ticks;
}

uint64_t regions_self_ticks(const struct thread_regions *own, uint32_t number, uint64_t now)
{
	uint64_t ticks = LOAD(own->times[number].self), last_mark = LOAD(own->last_mark);
	if (last_mark && regions_current(own) == number)
		ticks += ticks_between(last_mark, now);
	return ticks;
}
