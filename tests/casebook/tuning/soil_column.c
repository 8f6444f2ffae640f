// Implicit steps of water in a soil column, where each step's work array is never freed.
// property: memory_growth
// routine: implicit_step
// build: gcc -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app
#include <stdio.h>
#include <stdlib.h>

enum {
	N = 8192,
	STEPS = 9000,
	SWEEPS = 40
};
static double moisture[N], trial[N];

static void sweep(const double *restrict old, const double *restrict in, double *restrict out)
{
	for (int i = 1; i < N - 1; i++)
		out[i] = 0.2 * old[i] + 0.4 * (in[i - 1] + in[i + 1]);
}

static double *copy_of(const double *field)
{
	double *copy = malloc(N * sizeof *copy);
	if (!copy) {
		perror("malloc");
		exit(1);
	}
	for (int i = 0; i < N; i++)
		copy[i] = field[i];
	return copy;
}

static void implicit_step(void)
{
	double *old = copy_of(moisture);
	for (int s = 0; s < SWEEPS; s++) {
		sweep(old, moisture, trial);
		sweep(old, trial, moisture);
	}
#ifdef CURED
	free(old);
#endif
}

int main(void)
{
	for (int i = 0; i < N; i++)
		moisture[i] = trial[i] = i == 0 ? 0.45 : 0.1;
	for (int step = 0; step < STEPS; step++)
		implicit_step();
	printf("moisture in cell 100: %.6f\n", moisture[100]);
	return 0;
}
