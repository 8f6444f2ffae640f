// Usage: loops NAME ROUNDS
// Loops with one ailment each. Prints the CPU time of the one that ran.
#include "clocks.h"

#include <math.h>
#include <string.h>

enum {
	SMALL = 1024,
	LARGE = 1 << 24
};
static double x[SMALL], y[SMALL];
static unsigned *next;

#define KERNEL(name) __attribute__((noinline)) static double name(double a, int n)

KERNEL(polynomial)
{
	for (int i = 0; i < n; i++) // polynomial's loop
		y[i] = a * y[i] + (x[i] + 2) * x[i] + 3;
	return a;
}

KERNEL(divide)
{
	for (int i = 0; i < n; i++) // divide's loop
		a = x[i] / sqrt(a + 1);
	return a;
}

KERNEL(chain)
{
	for (int i = 0; i < n; i++) // chain's loop
		a = (((a * 0.5 + 1) * 0.5 + 2) * 0.5 + 3) * 0.5 + x[i];
	return a;
}

KERNEL(chase)
{
	unsigned at = (unsigned)a;
	for (int i = 0; i < n; i++) // chase's loop
		at = next[at];
	return at;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		double (*run)(double, int);
	} kernels[] = {
		{"polynomial", polynomial}, {"divide", divide}, {"chain", chain}, {"chase", chase}};
	if (argc != 3)
		return 2;
	for (int i = 0; i < SMALL; i++)
		x[i] = 1 + i % 7;
	if (!strcmp(argv[1], "chase")) { // one cycle through all, in no order that a CPU foresees
		next = malloc(LARGE * sizeof *next);
		for (unsigned i = 0; i < LARGE; i++)
			next[i] = (i * 1664525 + 1013904223) % LARGE;
	}
	double start = cpu_s(), a = 0.5;
	for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
		for (long round = strcmp(argv[1], kernels[k].name) ? 0 : strtol(argv[2], NULL, 10);
		     round > 0; round--)
			a = kernels[k].run(a, SMALL + 3 - argc);
	printf("seconds %f result %g\n", cpu_s() - start, a + y[1]);
}
