#include "sampler/safe/timeline.h"

#include "sampler/safe/process.h"
#include "sampler/safe/ticks.h"

enum {
	FIRST_SLOT_NS = 250 * NS_PER_US,
	SLOTS_OF_JOB = 1 << 21,
	FEWEST_SLOTS = 512,
	SLOTS_A_RECORD = 512,
};

// The first slot whose moment is not before that.
static uint64_t slot_from(const struct timeline *timeline, uint64_t ticks)
{
	return (ticks_between(timeline->start, ticks) + (1ULL << timeline->shift) - 1) >>
	       timeline->shift;
}

static void coarsen_to_hold(struct timeline *timeline, uint64_t ticks)
{
	while (slot_from(timeline, ticks) > timeline->capacity) {
		uint32_t end = timeline->end;
		for (uint32_t slot = 1; slot < end; slot++)
			timeline->slots[slot] = 2 * slot < end ? timeline->slots[2 * slot] : 0;
		STORE(timeline->end, (end + 1) / 2);
		timeline->sampled = (timeline->sampled + 1) / 2;
		STORE(timeline->shift, timeline->shift + 1);
		STORE(timeline->changed, 0);
	}
}

void timeline_begin_thread(struct timeline *timeline, uint64_t now)
{
	if (!timeline->start) {
		uint32_t share = SLOTS_OF_JOB / (process.size > 0 ? process.size : 1);
		timeline->capacity = share < FEWEST_SLOTS    ? FEWEST_SLOTS
				     : share < RAW_MAX_SLOTS ? share
							     : RAW_MAX_SLOTS;
		while (timeline->shift < 32 && ticks_to_ns(1ULL << timeline->shift) < FIRST_SLOT_NS)
			timeline->shift++;
		STORE(timeline->start, now);
	}
	coarsen_to_hold(timeline, now);
	timeline->sampled = slot_from(timeline, now);
}

void timeline_add(struct timeline *timeline, struct episode episode)
{
	if (!timeline->start)
		return;
	coarsen_to_hold(timeline, episode.end);
	bool is_sample = episode.start == episode.end;
	uint32_t first = is_sample ? timeline->sampled : slot_from(timeline, episode.start);
	uint32_t end = slot_from(timeline, episode.end);
	// A pause that a sample has found is only known to have been somewhere in between.
	uint64_t slot_ns = ticks_to_ns(1ULL << timeline->shift) + 1;
	bool is_exact = !is_sample && episode.ns >= ticks_to_ns(episode.end - episode.start);
	uint64_t left = is_sample || is_exact
				? UINT32_MAX
				: (episode.ns + raw_mix(episode.end) % slot_ns) / slot_ns;
	for (uint32_t slot = first; slot < end && left; slot++)
		if (is_exact || !timeline->slots[slot]) {
			timeline->slots[slot] = episode.node << 2 | episode.activity;
			left--;
		}
	if (is_sample && end > first)
		timeline->sampled = end;
	if (end > timeline->end)
		STORE(timeline->end, end);
	if (first < end && first < LOAD(timeline->changed))
		STORE(timeline->changed, first);
}

void timeline_write(struct raw_writer *writer, struct timeline *timeline, uint32_t nodes,
		    bool whole)
{
	static char text[SLOTS_A_RECORD * 4 + 1];
	uint32_t first = __atomic_exchange_n(&timeline->changed, RAW_MAX_SLOTS, __ATOMIC_ACQ_REL);
	uint32_t shift = LOAD(timeline->shift), end = LOAD(timeline->end);
	for (first = whole ? 0 : first; first < end; first += SLOTS_A_RECORD) {
		char *at = text;
		for (uint32_t slot = first; slot < end && slot < first + SLOTS_A_RECORD; slot++) {
			uint32_t value = LOAD(timeline->slots[slot]);
			if (value >> 2 >= nodes) {
				value = 0;
				STORE(timeline->changed, 0); // to be written again, after its node
			}
			for (value++; value >= 0x80; value >>= 7)
				*at++ = (char)(value | 0x80);
			*at++ = (char)value;
		}
		*at = '\0';
		raw_put(writer, RAW_TIMELINE, RAW_NUMBER(timeline->start), RAW_NUMBER(shift),
			RAW_NUMBER(first), RAW_STRING(text));
	}
}
