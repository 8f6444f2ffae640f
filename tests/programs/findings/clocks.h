// What the kernel says of the calling thread, for programs that measure what they plant.
#pragma once

#include "../profile/spin.h"

#include <stdio.h>
#include <stdlib.h>

static inline double wall_s(void)
{
	return seconds_on(CLOCK_MONOTONIC);
}

static inline double cpu_s(void)
{
	return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static inline double without_cpu_s_in(const char *schedstat)
{
	char line[100] = "", *rest;
	FILE *file = fopen(schedstat, "r");
	if (!file || !fgets(line, sizeof line, file))
		abort();
	fclose(file);
	strtod(line, &rest);
	return strtod(rest, NULL) / 1e9;
}

static inline double without_cpu_s(void)
{
	return without_cpu_s_in("/proc/thread-self/schedstat");
}

// A fixed amount of work, unlike spin.
static inline __attribute__((always_inline)) void count_to(long millions)
{
	for (long i = 0; i < millions * 1000000; i++)
		__asm__ volatile("" ::"r"(i));
}
