// What a thread was doing at one moment in each of equal slots. When they run out, one of each pair
// is dropped. Signal-safe; only the owning thread writes, from its handler or while it is busy.
#pragma once

#include "sampler/safe/mpi/history.h"
#include "sampler/safe/output/raw_writer.h"

struct timeline {
	uint64_t start;    // ticks; 0 before the first thread
	uint32_t shift;    // a slot is 2 to this power of ticks
	uint32_t capacity; // 0 until it is known how large the job is
	uint32_t end;      // one past the last slot that is filled
	uint32_t sampled;  // slots before this one have been offered to samples
	// The last sample as a slot, or 0. It is held back, as its call may turn out to be long.
	uint32_t pending;
	uint64_t next_moment;          // as timeline_meets last found it
	uint64_t last_sample;          // ticks
	uint32_t changed;              // the lowest slot that the raw writer has not seen as it is
	uint32_t slots[RAW_MAX_SLOTS]; // node << 2 | raw_activity; 0 if not known
};

void timeline_begin_thread(struct timeline *timeline, uint64_t now);
// The first moment of a slot from `ticks` on.
uint64_t timeline_moment_from(const struct timeline *timeline, uint64_t ticks);

// Whether any slot's moment lies between the two ticks, which only ever go forward.
static inline bool timeline_meets(struct timeline *timeline, uint64_t start, uint64_t end)
{
	if (timeline->next_moment < start)
		timeline->next_moment = timeline_moment_from(timeline, start);
	return timeline->next_moment < end;
}

// An interval that lasted all its time fills the slots in that time. One that lasted less fills
// as many empty slots as it stands for.
void timeline_add(struct timeline *timeline, struct interval interval);
// A sample fills the empty slots since the previous sample. A sample in a timed wait, which began
// at `since`, fills only that wait's slots, or waits would count twice. Otherwise `since` is `now`.
void timeline_sample(struct timeline *timeline, uint32_t node, uint64_t since, uint64_t now);
// For the raw writer, which has written `nodes` nodes.
void timeline_write(struct raw_writer *writer, struct timeline *timeline, uint32_t nodes,
		    bool whole);
