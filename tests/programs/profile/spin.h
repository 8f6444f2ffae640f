// Work of a known length, by the thread's own CPU clock.
#pragma once

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Inlined, so that the time is the caller's own. Returns how long it really took. A thread that
// keeps reading its CPU clock slips between a busy kernel's ticks, so this goes by the wall in
// between.
static inline __attribute__((always_inline)) double spin(double seconds)
{
	// A virtual CPU may stall with the CPU clock running, so a turn this long is not counted.
	const double pause = 0.03;
	double used = 0;
	while (used < seconds) {
		double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), awake = 0;
		for (double last = seconds_on(CLOCK_MONOTONIC); awake < seconds - used;) {
			for (int i = 0; i < 2000000; i++)
				__asm__ volatile("" ::"r"(i));
			double turn = seconds_on(CLOCK_MONOTONIC) - last;
			if (turn > pause && awake > 0)
				break;
			last += turn;
			awake += turn;
		}
		double passed = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
		used += passed < awake ? passed : awake;
	}
	return used;
}

// Its own copy of the loop, which no compiler merges with another's.
#define SPINNER(name)                                                                              \
	__attribute__((noinline)) double name(double seconds)                                      \
	{                                                                                          \
		__asm__ volatile("" ::"r"(#name));                                                 \
		return spin(seconds);                                                              \
	}
