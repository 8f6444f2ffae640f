// Usage: ailments NAME [cured]
// Loops with one ailment each, and their cures. Each runs for the same CPU time on any machine.
#include "../findings/clocks.h"

#include <omp.h>
#include <stdbool.h>
#include <string.h>

enum {
	SMALL = 512,
	SIDE = 2000,
	ROWS = 64
};
static double near_a[SMALL], near_b[SMALL], *far_a, *far_b;
static long far_count;
static int *order;
static _Alignas(64) volatile long tallies[2][16];
static volatile int small_count = SMALL;
static bool is_cured;

#define KERNEL __attribute__((noipa)) static void

KERNEL ratio(double *restrict to, const double *restrict from, long count)
{
	for (long i = 0; i < count; i++) // ratio's loop
		to[i] = from[i] / (to[i] + 2);
}

KERNEL walk(double *grid, long rows, long row_step, long step)
{
	for (long row = 0; row < rows; row++)
		for (long i = 0; i < rows; i++) // walk's loop
			grid[row * row_step + i * step] += 1;
}

// No run of its loop is too long for a cache.
KERNEL smooth(long rows)
{
	for (long row = 1; row < rows; row++)
		for (long i = row * SIDE; i < (row + 1) * SIDE; i++)
			far_b[i] = far_a[i] + far_a[i - SIDE];
}

KERNEL gather(long count)
{
	for (long i = 0; i < count; i++) // gather's loop
		far_b[i] += far_a[order[i]];
}

KERNEL tally(volatile long *own)
{
	for (int i = 0; i < 1000000; i++) // tally's loop
		*own += i;
}

KERNEL sum(int count)
{
	double total = 0;
	for (int i = 0; i < count; i++) // sum's loop
		total += near_a[i] * near_b[i];
	near_b[0] = total > 0;
}

KERNEL filter(double *x, int count)
{
	for (int i = 1; i < count; i++) // filter's loop
		x[i] = 0.5 * x[i - 1] + near_b[i];
}

KERNEL blend(int count)
{
	for (int i = 0; i < count; i++) // blend's loop
		near_a[i] = (0.5 * near_a[i] + 1) * near_b[i] * 0.25 + near_b[i];
}

static void run(const char *name)
{
	if (!strcmp(name, "stream"))
		ratio(is_cured ? near_a : far_a, is_cured ? near_b : far_b,
		      is_cured ? SMALL : far_count);
	else if (!strcmp(name, "stride"))
		walk(far_a, SIDE, is_cured ? SIDE : 1, is_cured ? 1 : SIDE);
	else if (!strcmp(name, "sets"))
		walk(far_a, ROWS, 1, is_cured ? 520 : 512);
	else if (!strcmp(name, "smooth"))
		smooth(far_count / SIDE);
	else if (!strcmp(name, "gather"))
		gather(far_count);
	else if (!strcmp(name, "sum"))
		sum(small_count);
	else if (!strcmp(name, "filter"))
		filter(near_a, small_count);
	else if (!strcmp(name, "blend"))
		blend(small_count);
	else
		tally(&tallies[0][0] + omp_get_thread_num() * (is_cured ? 16L : 1L));
}

static void fill_far_arrays(void)
{
	char kib[32] = "";
	FILE *cache = fopen("/sys/devices/system/cpu/cpu0/cache/index3/size", "r");
	if (cache && (!fgets(kib, sizeof kib, cache) || fclose(cache)))
		abort();
	far_count = SIDE * (long)SIDE + 1024 * strtol(kib, NULL, 10) / (long)sizeof *far_a;
	far_a = malloc(far_count * sizeof *far_a);
	far_b = malloc(far_count * sizeof *far_b);
	order = malloc(far_count * sizeof *order);
	for (long i = 0; i < far_count; i++) {
		far_a[i] = far_b[i] = 1;
		order[i] = (int)(is_cured ? i : (i * i % 1000003 * 7919 + i * 1299709) % far_count);
	}
}

int main(int argc, char **argv)
{
	is_cured = argc > 2;
	if (strstr("stream stride sets smooth gather", argv[1]))
		fill_far_arrays();
	for (int i = 0; i < SMALL; i++)
		near_a[i] = near_b[i] = 1;
#pragma omp parallel num_threads(strcmp(argv[1], "tally") ? 1 : 2)
	for (double end = cpu_s() + 0.25, last = 0; last < end; last = cpu_s())
		for (int i = 0; i < (strstr("stride smooth gather tally", argv[1]) ||
						     (!is_cured && !strcmp(argv[1], "stream"))
					     ? 1
					     : 300);
		     i++)
			run(argv[1]);
}
