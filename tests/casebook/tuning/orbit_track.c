// An orbit integrator whose track file is unbuffered, so that each point is a write of its own.
// property: small_io
// routine: record_point
// build: gcc -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app
#include <stdio.h>
#include <stdlib.h>

enum {
	STARS = 128,
	POINTS = 15000,
	SUBSTEPS = 300
};
static double x[STARS], y[STARS], vx[STARS], vy[STARS];

// Leapfrog in the Henon-Heiles potential.
static void integrate(double dt)
{
	for (int s = 0; s < SUBSTEPS; s++)
		for (int i = 0; i < STARS; i++) {
			vx[i] -= dt * (x[i] + 2 * x[i] * y[i]);
			vy[i] -= dt * (y[i] + x[i] * x[i] - y[i] * y[i]);
			x[i] += dt * vx[i];
			y[i] += dt * vy[i];
		}
}

static void record_point(FILE *track, int star)
{
	float point[2] = {x[star], y[star]};
	if (fwrite(point, sizeof point, 1, track) != 1) {
		perror("track.bin");
		exit(1);
	}
}

int main(void)
{
	FILE *track = fopen("track.bin", "wb");
	if (!track) {
		perror("track.bin");
		return 1;
	}
#ifndef CURED
	setvbuf(track, NULL, _IONBF, 0);
#endif
	for (int i = 0; i < STARS; i++)
		vx[i] = 0.1 + 0.3 * i / STARS;
	for (int point = 0; point < POINTS; point++) {
		integrate(1e-3);
		for (int i = 0; i < STARS; i++)
			record_point(track, i);
	}
	printf("last y %.6f\n", y[STARS - 1]);
	return fclose(track) != 0;
}
