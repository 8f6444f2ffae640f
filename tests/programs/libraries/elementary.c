// Cubes by pow, or with -DCURED by multiplying.
#include <math.h>
#include <stdio.h>
#include <time.h>

static volatile double exponent = 3, values[1000];

static __attribute__((noinline)) void cubes(void)
{
	for (int i = 0; i < 1000; i++) {
		double x = i + 0.5;
#ifdef CURED
		values[i] = x * x * x;
#else
		values[i] = pow(x, exponent); // POW
#endif
	}
}

int main(void)
{
	while (clock() < CLOCKS_PER_SEC / 2)
		for (int i = 0; i < 100; i++)
			cubes();
	printf("%g %g\n", values[2], exponent);
	return 0;
}
