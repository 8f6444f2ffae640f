// The cheapest steady clock that the machine has. Signal-safe.
#pragma once

#include "sampler/safe/sys.h"

#include <time.h>

extern bool ticks_from_cpu;
extern double ticks_length_ns;

void ticks_init(void);
// Measures the length of a tick again, over all the time since ticks_init.
void ticks_calibrate(void);

static inline uint64_t ticks_now(void)
{
	if (ticks_from_cpu)
		return arch_ticks();
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

// The counters of two CPUs can be a few ticks apart.
static inline uint64_t ticks_between(uint64_t start, uint64_t end)
{
	return end > start ? end - start : 0;
}

static inline uint64_t ticks_to_ns(uint64_t ticks)
{
	return (uint64_t)((double)(int64_t)ticks * ticks_length_ns);
}
