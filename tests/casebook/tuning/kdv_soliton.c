// Solitons of the Korteweg-de Vries equation, by a leapfrog scheme that stays in cache.
// property: none
// build: gcc -O3 -march=native -g $SOURCE -o app -lm
// run: ./app
#include <math.h>
#include <stdio.h>

enum {
	N = 1536,
	GHOST = 2,
	STEPS = 800000
};
static double even[N + 2 * GHOST], odd[N + 2 * GHOST];

static void leap(double *restrict now, double *restrict old)
{
	const double dx = 0.1, dt = 1e-4;
	for (int g = 0; g < GHOST; g++) {
		now[g] = now[N + g];
		now[N + GHOST + g] = now[GHOST + g];
	}
	for (int i = GHOST; i < N + GHOST; i++) {
		double slope = now[i + 1] - now[i - 1];
		double steepening = (now[i - 1] + now[i] + now[i + 1]) * slope;
		double dispersion = now[i + 2] - now[i - 2] - 2 * slope;
		old[i] -= 2 * dt / dx * steepening + dt / (dx * dx * dx) * dispersion;
	}
}

int main(void)
{
	for (int i = 0; i < N + 2 * GHOST; i++) {
		double s = 1 / cosh(0.05 * (i - 0.5 * N));
		even[i] = odd[i] = 0.01 + 0.5 * s * s;
	}
	for (int step = 0; step < STEPS; step++) {
		leap(odd, even);
		leap(even, odd);
	}
	double crest = 0;
	for (int i = GHOST; i < N + GHOST; i++)
		crest = fmax(crest, odd[i]);
	printf("crest %.5f\n", crest);
	return 0;
}
