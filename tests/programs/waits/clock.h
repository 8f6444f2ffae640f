// For programs that measure their own waiting. All their ranks are on one host.
#pragma once

#include <time.h>

static inline double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline, unused)) static void be_late(double seconds)
{
	for (double end = now() + seconds; now() < end;)
		for (int i = 0; i < 500; i++)
			__asm__ volatile("" ::"r"(i));
}

// Of a call that has just ended.
static inline double waited_since(double start, double arrival)
{
	double end = now();
	return arrival <= start ? 0 : (arrival < end ? arrival : end) - start;
}
