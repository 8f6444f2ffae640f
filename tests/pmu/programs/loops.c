// Usage: loops ROUNDS
// Loops of known flops and strides. Each round has COUNT trips of each.
#include "work.h"

#define KERNEL __attribute__((noipa))

enum {
	COUNT = 8192,
	ROW = 24
};

static double a[COUNT], b[COUNT], c[COUNT], rows[COUNT][ROW];
static float x[COUNT], y[COUNT];
static long places[COUNT];

KERNEL void triad(int count, double scale)
{
	for (int i = 0; i < count; i++) // in triad
		a[i] = b[i] + scale * c[i];
}

KERNEL float dot(int count)
{
	float sum = 0;
	for (int i = 0; i < count; i++) // in dot
		sum += x[i] * y[i];
	return sum;
}

KERNEL void column(int count)
{
	for (int i = 0; i < count; i++) // in column
		a[i] += rows[i][0];
}

KERNEL void gather(int count, double *restrict to, const double *restrict from)
{
	for (int i = 0; i < count; i++) // in gather
		to[i] *= from[places[i]];
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	for (int i = 0; i < COUNT; i++) {
		b[i] = c[i] = rows[i][0] = x[i] = y[i] = 1;
		places[i] = i * i % COUNT;
	}
	enter_kernel_often();
	for (long i = 0; i < rounds; i++)
		triad(COUNT, 3);
	for (long i = 0; i < rounds; i++)
		x[0] = dot(COUNT) / COUNT;
	for (long i = 0; i < rounds; i++)
		column(COUNT);
	for (long i = 0; i < rounds; i++)
		gather(COUNT, a, b);
	return a[1] < 1;
}
