// Times batches of short operations. The first decile is what other work on the machine disturbs
// least.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
	BATCHES = 500,
	REPEATS = 200
};

static inline double now_ns(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static inline int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

// Prints the ns of one of the batch's `operations` * REPEATS.
static inline void measure(const char *name, void (*batch)(void), int operations)
{
	double ns[BATCHES], until = now_ns() + 1e9;
	int count = 0;
	while (count < BATCHES && (!count || now_ns() < until)) {
		double start = now_ns();
		batch();
		ns[count++] = (now_ns() - start) / REPEATS / operations;
	}
	qsort(ns, count, sizeof *ns, ascending);
	printf("%s %.1f\n", name, ns[count / 10]);
}
