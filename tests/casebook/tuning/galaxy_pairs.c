// Galaxy pair counts in which every pair takes a lock on the shared histogram.
// property: omp_contention
// routine: count_pairs
// build: gcc -O3 -march=native -g -ffast-math -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: gcc -O3 -march=native -g -ffast-math -fopenmp -DCURED $SOURCE -o app
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	GALAXIES = 10000,
	BINS = 96
};
static float x[GALAXIES], y[GALAXIES], z[GALAXIES];

// The bins are even in the square of the separation, which is below 3 in a unit box.
static void count_pairs(long *pairs)
{
#ifdef CURED
#pragma omp parallel for schedule(dynamic, 32) reduction(+ : pairs[:BINS])
#else
	omp_lock_t lock;
	omp_init_lock(&lock);
#pragma omp parallel for schedule(dynamic, 32)
#endif
	for (int i = 0; i < GALAXIES; i++) {
		int bin[GALAXIES];
		for (int j = 0; j < i; j++) {
			float dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
			bin[j] = (int)((dx * dx + dy * dy + dz * dz) * (BINS / 3.0f));
		}
		for (int j = 0; j < i; j++) {
#ifdef CURED
			pairs[bin[j]]++;
#else
			omp_set_lock(&lock);
			pairs[bin[j]]++;
			omp_unset_lock(&lock);
#endif
		}
	}
#ifndef CURED
	omp_destroy_lock(&lock);
#endif
}

int main(void)
{
	long pairs[BINS] = {0};
	for (int i = 0; i < GALAXIES; i++) {
		x[i] = drand48();
		y[i] = drand48();
		z[i] = drand48();
	}
	count_pairs(pairs);
	printf("%ld close pairs\n", pairs[0]);
	return 0;
}
