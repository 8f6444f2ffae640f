// The test renames `marked` and this file, to what no compiler would accept.
#include <time.h>

static volatile long sink;

static void marked(void)
{
#pragma omp parallel num_threads(2)
	sink = 0;
	while (clock() < CLOCKS_PER_SEC / 8)
		for (long i = 0; i < 1000000; i++)
			sink = i;
}

int main(void)
{
	marked();
	return 0;
}
