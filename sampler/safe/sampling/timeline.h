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
	uint32_t sampled;  // up to here, samples have had their say
	uint32_t
		pending; // the last sample as a slot, or 0: it may be in a call that turns out long
	uint64_t last_sample;          // ticks
	uint32_t changed;              // the lowest slot that the raw writer has not seen as it is
	uint32_t slots[RAW_MAX_SLOTS]; // node << 2 | raw_activity; 0 if not known
};

void timeline_begin_thread(struct timeline *timeline, uint64_t now);
// Whether one of its moments is in that time.
bool timeline_meets(const struct timeline *timeline, uint64_t start, uint64_t end);
// What was timed takes the moments in its time. A pause that is shorter takes some free ones.
void timeline_add(struct timeline *timeline, struct interval interval);
// A sample takes the free moments since the last one. One in a timed wait, which began at `since`,
// takes only that wait's, or waits would count twice. For any other, `since` is `now`.
void timeline_sample(struct timeline *timeline, uint32_t node, uint64_t since, uint64_t now);
// For the raw writer, which has written `nodes` nodes.
void timeline_write(struct raw_writer *writer, struct timeline *timeline, uint32_t nodes,
		    bool whole);
