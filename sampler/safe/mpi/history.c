#include "sampler/safe/mpi/history.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

enum {
	COARSENING_BITS = 2,
	FEWEST_LEAD_UPS_IN_LOG = 16
};

void history_add(struct history *history, struct interval interval)
{
	uint64_t before = history->total_ns, after = history->total_ns += interval.ns;
	for (int level = 0; level < HISTORY_RINGS; level++) {
		// A coarser ring gets what was going on at each multiple of its unit.
		uint64_t unit = (uint64_t)NS_PER_S / process.rate_hz << COARSENING_BITS * level;
		if (level)
			interval.ns = (after / unit - before / unit) * unit;
		if (!interval.ns)
			return;
		struct ring *ring = &history->rings[level];
		ring->intervals[ring->count++ % HISTORY_RING_SIZE] = interval;
	}
}

static const struct ring *finest_ring_since(const struct history *history, uint64_t from,
					    uint32_t length)
{
	const struct ring *ring = history->rings;
	while (ring + 1 < history->rings + HISTORY_RINGS && ring->count > length &&
	       ring->intervals[(ring->count - length) % HISTORY_RING_SIZE].end > from)
		ring++;
	return ring;
}

void history_take_lead_up(struct history *history)
{
	if (!history->wanted.until)
		return;
	uint32_t length = MIN(HISTORY_RING_SIZE, history->log.capacity / FEWEST_LEAD_UPS_IN_LOG);
	const struct ring *ring = finest_ring_since(history, history->wanted.from, length);
	for (uint32_t i = ring->count - MIN(length, ring->count); i < ring->count; i++) {
		struct lead_up_entry entry = {{.priority = history->wanted.priority},
					      history->lead_ups,
					      ring->intervals[i % HISTORY_RING_SIZE]};
		if (entry.interval.end >= history->wanted.from &&
		    entry.interval.start <= history->wanted.until)
			log_add(&history->log, &entry.header);
	}
	history->wanted.until = 0;
}

uint32_t history_want_lead_up(struct history *history, uint64_t from, uint64_t until,
			      uint32_t priority)
{
	if (priority < history->log.threshold)
		return 0;
	// A thread that mostly sleeps may get no sample for a long time.
	if (ticks_to_ns(ticks_between(history->wanted.until, until)) > NS_PER_S / process.rate_hz)
		history_take_lead_up(history);
	if (!history->wanted.until) {
		history->lead_ups++;
		history->wanted.from = from;
		history->wanted.priority = priority;
	}
	history->wanted.from = MIN(from, history->wanted.from);
	history->wanted.until = MAX(until, history->wanted.until);
	history->wanted.priority = MAX(priority, history->wanted.priority);
	return history->lead_ups;
}
