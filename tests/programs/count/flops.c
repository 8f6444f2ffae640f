// Kernels whose flops, calls, trips and bytes can be read from their source. flops.f90 has the
// same.
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum {
	N = 1003,
	SIDE = 21,
	REPEATS = 50
};

static double a[N], b[N], c[N];
static float x[N], y[N];

// 2n flops
KERNEL void triad(int n, double s, double *restrict to, const double *restrict u,
		  const double *restrict v)
{
	for (int i = 0; i < n; i++)
		to[i] = u[i] + s * v[i];
}

// 2n flops in single precision, of which n divide
KERNEL void ratio(int n, float *restrict to, const float *restrict u)
{
	for (int i = 0; i < n; i++)
		to[i] = (to[i] + u[i]) / u[i];
}

// 2n^3 flops
KERNEL void multiply(int n, double *restrict to, const double *restrict u, const double *restrict v)
{
	for (int i = 0; i < n; i++)
		for (int k = 0; k < n; k++)
			for (int j = 0; j < n; j++)
				to[i * n + j] += u[i * n + k] * v[k * n + j];
}

// 2n flops, in n trips whatever the compiler does
KERNEL double horner(int n, double at, const double *u)
{
	double sum = at;
#pragma GCC unroll 1
	for (int i = 0; i < n; i++)
		sum = sum * at + u[i];
	return sum;
}

// 3n flops, however many threads share them
KERNEL void shared(int n, double *restrict to, const double *restrict u, const double *restrict v)
{
#pragma omp parallel for
	for (int i = 0; i < n; i++)
		to[i] = (to[i] + u[i]) * (v[i] - u[i]);
}

int main(void)
{
	volatile int n = N, side = SIDE;
	volatile double half = 0.5, sum = 0;
	for (int i = 0; i < N; i++)
		b[i] = c[i] = x[i] = y[i] = 1;
	for (int repeat = 0; repeat < REPEATS; repeat++) {
		triad(n, half, a, b, c);
		ratio(n, x, y);
		multiply(side, a, b, c);
		sum += horner(n, half, a);
		shared(n, a, b, c);
	}
	printf("%g\n", sum + a[0] + x[0]);
	return 0;
}
