// The Lennard-Jones energy of a squeezed argon crystal, with pow called for whole powers.
// property: math_library
// routine: pair_energy
// build: gcc -O3 -march=native -g -fopenmp-simd $SOURCE -o app -lm
// run: ./app
// cured-build: gcc -O3 -march=native -g -fopenmp-simd -DCURED $SOURCE -o app -lm
#include <math.h>
#include <stdio.h>

enum {
	SIDE = 10,
	ATOMS = SIDE * SIDE * SIDE,
	SPACINGS = 120
};
static double x[ATOMS], y[ATOMS], z[ATOMS];

static double pair_energy(double r2)
{
#ifdef CURED
	double inverse6 = 1 / (r2 * r2 * r2);
	return 4 * inverse6 * (inverse6 - 1);
#else
	return 4 * (pow(r2, -6) - pow(r2, -3));
#endif
}

static double crystal_energy(double spacing)
{
	double energy = 0;
	for (int i = 0; i < ATOMS; i++) {
		int row = i / SIDE % SIDE, layer = i / (SIDE * SIDE);
		x[i] = spacing * (i % SIDE);
		y[i] = spacing * row;
		z[i] = spacing * layer;
	}
	for (int i = 1; i < ATOMS; i++) {
#pragma omp simd reduction(+ : energy)
		for (int j = 0; j < i; j++) {
			double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
			energy += pair_energy(dx * dx + dy * dy + dz * dz);
		}
	}
	return energy / ATOMS;
}

int main(void)
{
	double lowest = 0;
	for (int s = 0; s < SPACINGS; s++)
		lowest = fmin(lowest, crystal_energy(1 + 0.3 * s / SPACINGS));
	printf("lowest energy per atom %.6f\n", lowest);
	return 0;
}
