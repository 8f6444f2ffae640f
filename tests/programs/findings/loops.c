// Usage: [ROUNDS=N] loops NAME
// Loops with one ailment each. Runs one by the CPU clock, or for N rounds to repeat an earlier
// run's work. Prints its CPU time and its rounds.
#include "clocks.h"

#include <math.h>
#include <string.h>

enum {
	SMALL = 1024,
	LARGE = 1 << 24,
	BATCH = 200 // of rounds, between looks at the clock
};
static double x[SMALL], y[SMALL];
static unsigned *next;
static volatile int count = SMALL;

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
	if (argc != 2)
		return 2;
	for (int i = 0; i < SMALL; i++)
		x[i] = 1 + i % 7;
	if (!strcmp(argv[1], "chase")) { // one cycle through all, in no order that a CPU foresees
		next = malloc(LARGE * sizeof *next);
		for (unsigned i = 0; i < LARGE; i++)
			next[i] = (i * 1664525 + 1013904223) % LARGE;
	}
	size_t k = 0;
	while (strcmp(argv[1], kernels[k].name) != 0)
		if (++k == sizeof kernels / sizeof *kernels)
			return 2;
	const char *given = getenv("ROUNDS");
	long rounds = 0, wanted = given ? strtol(given, NULL, 10) : 0;
	// A third of the loop's time can be won, and that must be more than setting up took.
	double start = cpu_s(), end = start + 0.2 + 3 * start, a = 0.5;
	for (; wanted ? rounds < wanted : cpu_s() < end; rounds += BATCH)
		for (int i = 0; i < BATCH; i++)
			a = kernels[k].run(a, count);
	printf("seconds %f rounds %ld result %g\n", cpu_s() - start, rounds, a + y[1]);
}
