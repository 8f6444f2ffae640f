// Prints the ns that each of some empty OpenMP constructs takes: the first decile of many batches,
// which other work on the machine disturbs least.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	BATCHES = 500,
	REPEATS = 200
};

static void regions(void)
{
	for (int i = 0; i < REPEATS; i++) {
#pragma omp parallel
		__asm__ volatile("");
	}
}

static void barriers(void)
{
#pragma omp parallel
	for (int i = 0; i < REPEATS; i++) {
#pragma omp barrier
	}
}

static void criticals(void)
{
#pragma omp parallel
	for (int i = 0; i < REPEATS && !omp_get_thread_num(); i++) {
#pragma omp critical
		__asm__ volatile("");
	}
}

static void tasks(void)
{
#pragma omp parallel
	for (int i = 0; i < REPEATS && !omp_get_thread_num(); i++) {
#pragma omp task if (0)
		__asm__ volatile("");
	}
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void measure(const char *name, void (*batch)(void))
{
	double ns[BATCHES], until = omp_get_wtime() + 1;
	int count = 0;
	while (count < BATCHES && (!count || omp_get_wtime() < until)) {
		double start = omp_get_wtime();
		batch();
		ns[count++] = 1e9 * (omp_get_wtime() - start) / REPEATS;
	}
	qsort(ns, count, sizeof *ns, ascending);
	printf("%s %.0f\n", name, ns[count / 10]);
}

int main(void)
{
	omp_set_num_threads(2);
	measure("region", regions);
	measure("barrier", barriers);
	measure("critical", criticals);
	measure("task", tasks);
	return 0;
}
