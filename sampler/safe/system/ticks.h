// The cheapest steady clock that the machine has. Signal-safe.
#pragma once

#include "sampler/safe/system/sys.h"

#include <time.h>

extern bool ticks_from_cpu;
extern uint64_t ticks_length; // in 2^-32 ns
// The C library's own, once it is known: a sanitizer's cannot run in our handler or helper.
extern int (*ticks_clock_gettime)(clockid_t, struct timespec *);

void ticks_init(void);
// Measures the length of a tick again, over all the time since ticks_init.
void ticks_calibrate(void);

static inline uint64_t ticks_now(void)
{
	if (ticks_from_cpu)
		return arch_ticks();
	if (!ticks_clock_gettime)
		return sys_clock_ns(CLOCK_MONOTONIC);
	struct timespec now;
	ticks_clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

// The counters of two CPUs can be a few ticks apart.
static inline uint64_t ticks_between(uint64_t start, uint64_t end)
{
	return end > start ? end - start : 0;
}

static inline uint64_t ticks_to_ns(uint64_t ticks)
{
	return scaled(ticks, ticks_length, 1ULL << 32);
}

static inline uint64_t ticks_from_ns(uint64_t ns)
{
	return scaled(ns, 1ULL << 32, ticks_length);
}
