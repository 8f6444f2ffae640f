// Prints the ns that each of some empty OpenMP constructs takes.
#include "batches.h"

#include <omp.h>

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

int main(void)
{
	omp_set_num_threads(2);
	measure("region", regions, 1);
	measure("barrier", barriers, 1);
	measure("critical", criticals, 1);
	measure("task", tasks, 1);
	return 0;
}
