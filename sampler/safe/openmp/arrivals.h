// Tells why a thread waited at a barrier. Each member offers its arrival, the time that it took to
// get there. The longest arrival less the thread's own is imbalance, or synchronisation as far as
// the slowest member waited for locks. The rest of the wait is what the barrier costs. Signal-safe.
#pragma once

#include "sampler/safe/openmp/thread.h"

// For a barrier that has not ended.
#define OMP_ARRIVAL_UNKNOWN UINT64_MAX

void omp_offer_arrival(struct member *member);

static inline uint64_t omp_longest_arrival(const struct member *member)
{
	return LOAD(member->team->longest[member->phase & 1]);
}

// Adds a wait at any construct to `lost`. Only a barrier's needs the last two.
void omp_class_wait(const struct construct *construct, uint64_t ticks, uint64_t lost[RAW_OVERHEADS],
		    const struct member *member, uint64_t longest);
