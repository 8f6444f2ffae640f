// Two functions take turns every 100 µs: one takes page faults, and the other none.
#include "spin.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
	PAGE = 4096,
	PAGES = 256,
	FAULTS = 400000 // so that one sample, which may be of the sampler's own faults, is far
			// below 1%
};

__attribute__((noinline)) void faulting(volatile char *pages)
{
	double end = seconds_on(CLOCK_MONOTONIC) + 100e-6;
	for (int i = 0; i < PAGES && seconds_on(CLOCK_MONOTONIC) < end; i++)
		pages[i * PAGE] = 1; // the fault
}

__attribute__((noinline)) void quiet(void)
{
	for (double end = seconds_on(CLOCK_MONOTONIC) + 100e-6; seconds_on(CLOCK_MONOTONIC) < end;)
		for (int i = 0; i < 2000; i++)
			__asm__ volatile("" ::"r"(i));
}

static long faults(void)
{
	struct rusage usage;
	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt;
}

int main(void)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	long before = faults();
	while (faults() - before < FAULTS) {
		faulting(pages);
		quiet();
		madvise(pages, PAGES * PAGE, MADV_DONTNEED);
	}
	printf("faults %ld\n", faults() - before);
	return 0;
}
