#include "sampler/safe/sampling/timeline.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

enum {
	FIRST_SLOT_NS = 250 * NS_PER_US,
	SLOTS_OF_JOB = 1 << 21,
	FEWEST_SLOTS = 512,
	SLOTS_A_RECORD = 512,
};

// Moments lie anywhere in their slots, or they would keep step with the program's loops.
static uint64_t moment_within(const struct timeline *timeline, uint64_t slot)
{
	return raw_mix(timeline->start + slot) & ((1ULL << timeline->shift) - 1);
}

// The first slot whose moment is not before `ticks`.
static uint64_t slot_from(const struct timeline *timeline, uint64_t ticks)
{
	uint64_t since = ticks_between(timeline->start, ticks), slot = since >> timeline->shift;
	return slot + (since - (slot << timeline->shift) > moment_within(timeline, slot));
}

static void coarsen_to_hold(struct timeline *timeline, uint64_t ticks)
{
	while (slot_from(timeline, ticks) > timeline->capacity) {
		uint32_t end = timeline->end;
		for (uint32_t slot = 0; slot < end; slot++) {
			uint32_t kept =
				2 * slot + (2 * slot + 1 < end && raw_mix(ticks + slot) & 1);
			timeline->slots[slot] = kept < end ? timeline->slots[kept] : 0;
		}
		STORE(timeline->end, (end + 1) / 2);
		timeline->sampled = (timeline->sampled + 1) / 2;
		STORE(timeline->shift, timeline->shift + 1);
		STORE(timeline->changed, 0);
		timeline->next_moment = 0;
	}
}

void timeline_begin_thread(struct timeline *timeline, uint64_t now)
{
	if (!timeline->start) {
		timeline->capacity = process_share(SLOTS_OF_JOB, FEWEST_SLOTS, RAW_MAX_SLOTS);
		while (timeline->shift < 32 && ticks_to_ns(1ULL << timeline->shift) < FIRST_SLOT_NS)
			timeline->shift++;
		STORE(timeline->start, now);
	}
	coarsen_to_hold(timeline, now);
	timeline->sampled = slot_from(timeline, now);
	timeline->pending = 0;
}

uint64_t timeline_moment_from(const struct timeline *timeline, uint64_t ticks)
{
	uint64_t slot = slot_from(timeline, ticks);
	return timeline->start + (slot << timeline->shift) + moment_within(timeline, slot);
}

static void note_change(struct timeline *timeline, uint32_t first, uint32_t end)
{
	if (end > timeline->end)
		STORE(timeline->end, end);
	if (first < end && first < LOAD(timeline->changed))
		STORE(timeline->changed, first);
}

static void fill_free(struct timeline *timeline, uint32_t first, uint32_t end, uint32_t value,
		      uint64_t most)
{
	for (uint32_t slot = first; slot < end && most; slot++)
		if (!timeline->slots[slot]) {
			timeline->slots[slot] = value;
			most--;
		}
	note_change(timeline, first, end);
}

void timeline_add(struct timeline *timeline, struct interval interval)
{
	if (!timeline->start)
		return;
	coarsen_to_hold(timeline, interval.end);
	uint32_t first = slot_from(timeline, interval.start),
		 end = slot_from(timeline, interval.end);
	uint32_t value = interval.node << 2 | interval.activity;
	if (interval.ns < ticks_to_ns(interval.end - interval.start)) {
		uint64_t slot_ns = ticks_to_ns(1ULL << timeline->shift) + 1;
		fill_free(timeline, first, end, value,
			  (interval.ns + raw_mix(interval.end) % slot_ns) / slot_ns);
		return;
	}
	if (interval.start < timeline->last_sample && interval.activity == RAW_RAN)
		timeline->pending = 0;
	for (uint32_t slot = first; slot < end; slot++)
		timeline->slots[slot] = value;
	note_change(timeline, first, end);
}

void timeline_sample(struct timeline *timeline, uint32_t node, uint64_t since, uint64_t now)
{
	if (!timeline->start)
		return;
	coarsen_to_hold(timeline, now);
	uint64_t last = timeline->last_sample;
	if (timeline->pending && since >= last) {
		uint32_t end = slot_from(timeline, last);
		fill_free(timeline, timeline->sampled, end, timeline->pending, UINT32_MAX);
		timeline->sampled = MAX(end, timeline->sampled);
	}
	if (since < now) {
		// The last sample may have been in this wait too, before that was known to be long.
		uint64_t start = timeline->pending ? since : MAX(since, last);
		timeline_add(timeline, (struct interval){start, now, UINT64_MAX, node, RAW_RAN});
	}
	timeline->pending = since < now ? 0 : node << 2 | RAW_RAN;
	timeline->last_sample = now;
}

void timeline_write(struct raw_writer *writer, struct timeline *timeline, uint32_t nodes,
		    bool whole)
{
	static uint8_t text[SLOTS_A_RECORD * 4 + 1];
	uint32_t first = __atomic_exchange_n(&timeline->changed, RAW_MAX_SLOTS, __ATOMIC_ACQ_REL);
	uint32_t shift = LOAD(timeline->shift), end = LOAD(timeline->end);
	for (first = whole ? 0 : first; first < end; first += SLOTS_A_RECORD) {
		uint8_t *at = text;
		for (uint32_t slot = first; slot < end && slot < first + SLOTS_A_RECORD; slot++) {
			uint32_t value = LOAD(timeline->slots[slot]);
			if (value >> 2 >= nodes) {
				value = 0;
				STORE(timeline->changed, 0); // to be written again, after its node
			}
			at = raw_encode_number(at, value + 1);
		}
		*at = '\0';
		raw_put(writer, RAW_TIMELINE, RAW_NUMBER(timeline->start), RAW_NUMBER(shift),
			RAW_NUMBER(first), RAW_STRING((char *)text));
	}
}
