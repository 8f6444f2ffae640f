// The field inside a coil by Biot and Savart, whose strict sum keeps the loop scalar.
// property: not_vectorized
// routine: axial_field
// build: gcc -O3 -march=native -g $SOURCE -o app -lm
// run: ./app
// cured-build: gcc -O3 -march=native -ffast-math -g $SOURCE -o app -lm
#include <math.h>
#include <stdio.h>

enum {
	SEGMENTS = 2048,
	TURNS = 32,
	PROBES = 300000
};

static float x[SEGMENTS], y[SEGMENTS], z[SEGMENTS], dx[SEGMENTS], dy[SEGMENTS];

static void wind_coil(void)
{
	const double step = 2 * M_PI * TURNS / SEGMENTS;
	for (int s = 0; s < SEGMENTS; s++) {
		x[s] = cos(s * step);
		y[s] = sin(s * step);
		z[s] = 4.0 * s / SEGMENTS - 2;
		dx[s] = -y[s] * step;
		dy[s] = x[s] * step;
	}
}

static float axial_field(float px, float py, float pz)
{
	float field = 0;
	for (int s = 0; s < SEGMENTS; s++) {
		float rx = px - x[s], ry = py - y[s], rz = pz - z[s];
		float r2 = rx * rx + ry * ry + rz * rz;
		field += (dx[s] * ry - dy[s] * rx) / (r2 * sqrtf(r2));
	}
	return field;
}

int main(void)
{
	double sum = 0, squares = 0;
	wind_coil();
	for (int p = 0; p < PROBES; p++) {
		double field = axial_field(0.005f * (p % 100), 0, (float)p / PROBES - 0.5f);
		sum += field;
		squares += field * field;
	}
	double mean = sum / PROBES;
	printf("mean field %.4g, uneven by %.2g\n", mean,
	       sqrt(squares / PROBES - mean * mean) / mean);
	return 0;
}
