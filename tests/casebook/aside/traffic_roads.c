// Traffic waves on separate ring roads, with a parallel region for each step of each road.
// property: omp_fine_grain
// routine: advance
// build: gcc -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: gcc -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
#include <stdio.h>

enum {
	CELLS = 1600,
	ROADS = 64,
	STEPS = 3000
};

static double flow(double density)
{
	return density * (1 - density);
}

// One Lax-Friedrichs step.
static void advance(double *restrict to, double *restrict from)
{
	from[0] = from[CELLS];
	from[CELLS + 1] = from[1];
#ifndef CURED
#pragma omp parallel for
#endif
	for (int i = 1; i <= CELLS; i++)
		to[i] = 0.5 * (from[i - 1] + from[i + 1]) -
			0.4 * (flow(from[i + 1]) - flow(from[i - 1]));
}

static double worst_jam(double mean)
{
	double density[CELLS + 2], next[CELLS + 2], worst = 0;
	for (int i = 1; i <= CELLS; i++)
		density[i] = mean + (i < CELLS / 4 ? 0.15 : -0.05);
	for (int step = 0; step < STEPS; step++) {
		advance(next, density);
		advance(density, next);
	}
	for (int i = 1; i <= CELLS; i++)
		if (density[i] > worst)
			worst = density[i];
	return worst;
}

int main(void)
{
	double sum = 0;
#ifdef CURED
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
#endif
	for (int road = 0; road < ROADS; road++)
		sum += worst_jam(0.1 + 0.6 * road / ROADS);
	printf("mean peak density %.6f\n", sum / ROADS);
	return 0;
}
