// Four routines of fixed work. A build plants a change with -DASSEMBLE_PCT=N (that share of the
// instructions), -DSTRIDE=N (the same instructions in a cache-hostile order) or -DINLINED.
#include <stdio.h>
#include <stdlib.h>

#ifndef ASSEMBLE_PCT
#define ASSEMBLE_PCT 100
#endif
#ifndef STRIDE
#define STRIDE 1
#endif
#ifdef INLINED
#define SMOOTH_ATTRIBUTES inline __attribute__((always_inline))
#else
#define SMOOTH_ATTRIBUTES __attribute__((noinline))
#endif

enum {
	CELLS = 1 << 23,
	STEPS = 10
};
static unsigned cells[CELLS];
static volatile unsigned stride = STRIDE;

__attribute__((noinline)) static double assemble(double x, long count)
{
	for (long i = 0; i < count * ASSEMBLE_PCT / 100; i++)
		x = x * 0.999 + 1; // ASSEMBLE
	return x;
}

// Each load waits for the one before.
__attribute__((noinline)) static unsigned gather(unsigned at, long count)
{
	unsigned step = stride;
	for (long i = 0; i < count; i++)
		at = (at + step + cells[at]) % CELLS;
	return at;
}

static SMOOTH_ATTRIBUTES double smooth(double x, long count)
{
	for (long i = 0; i < count; i++)
		x = x * 0.998 + 2;
	return x;
}

__attribute__((noinline)) static double solve(double x, long count)
{
	for (long i = 0; i < count; i++)
		x = x * 0.997 + 3;
	return smooth(x, count) + 1;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 4000000;
	for (int i = 0; i < CELLS; i += 1024)
		((volatile unsigned *)cells)[i] = 0;
	double x = 0;
	unsigned at = 0;
	for (int step = 0; step < STEPS; step++) {
		x = solve(assemble(x, count), count);
		at = gather(at, count / 4);
	}
	printf("%g %u\n", x, at);
	return 0;
}
