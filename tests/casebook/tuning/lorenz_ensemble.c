// An ensemble of Lorenz systems, run with both threads bound to the first thread's core.
// property: bad_pinning
// build: gcc -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 OMP_PLACES=cores OMP_PROC_BIND=master ./app
// cured-run: env OMP_NUM_THREADS=2 OMP_PLACES=cores OMP_PROC_BIND=spread ./app
#include <stdio.h>

enum {
	GROUPS = 64,
	MEMBERS = 256,
	STEPS = 380000
};

static double mean_height(int group)
{
	const double dt = 1e-3, rayleigh = 24 + 0.1 * group;
	double x[MEMBERS], y[MEMBERS], z[MEMBERS], sum = 0;
	for (int m = 0; m < MEMBERS; m++) {
		x[m] = 1 + 1e-3 * m;
		y[m] = 1;
		z[m] = 20;
	}
	for (int step = 0; step < STEPS; step++)
		for (int m = 0; m < MEMBERS; m++) {
			double dx = 10 * (y[m] - x[m]);
			double dy = x[m] * (rayleigh - z[m]) - y[m];
			double dz = x[m] * y[m] - 8.0 / 3 * z[m];
			x[m] += dt * dx;
			y[m] += dt * dy;
			z[m] += dt * dz;
		}
	for (int m = 0; m < MEMBERS; m++)
		sum += z[m];
	return sum / MEMBERS;
}

int main(void)
{
	double height[GROUPS];
#pragma omp parallel for
	for (int group = 0; group < GROUPS; group++)
		height[group] = mean_height(group);
	printf("mean z from %.3f to %.3f\n", height[0], height[GROUPS - 1]);
	return 0;
}
