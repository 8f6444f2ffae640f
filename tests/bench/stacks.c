// Nearly every sample has a stack of its own: a chain of 40 calls, each to one of two routines.
#include <stdlib.h>
#include <time.h>

static volatile long sink;
static long left(unsigned long path, int depth), right(unsigned long path, int depth);

static inline __attribute__((always_inline)) long descend(unsigned long path, int depth)
{
	if (depth)
		return (path & 1 ? left(path >> 1, depth - 1) : right(path >> 1, depth - 1)) + sink;
	for (int i = 0; i < 2000; i++)
		sink += i;
	return 1;
}

static __attribute__((noinline)) long left(unsigned long path, int depth)
{
	return descend(path, depth) + 1;
}

static __attribute__((noinline)) long right(unsigned long path, int depth)
{
	return descend(path, depth) + 2;
}

// Takes the CPU seconds to run for.
int main(int argc, char **argv)
{
	clock_t end = (clock_t)(strtod(argv[argc - 1], NULL) * CLOCKS_PER_SEC);
	for (unsigned long state = 1; clock() < end;)
		for (int i = 0; i < 1000; i++) {
			state = state * 6364136223846793005UL + 1442695040888963407UL;
			left(state >> 24, 40);
		}
}
