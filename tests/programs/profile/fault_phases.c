// Two functions take turns: one takes page faults 50 times as fast as the other.
#include "spin.h"

#include <stdio.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	FAST_PAGES = 600,
	SLOW_PAGES = 24,
	TURNS = 300
};

static inline __attribute__((always_inline)) void touch(volatile char *pages, int count, double gap)
{
	for (int i = 0; i < count; i++) {
		double end = seconds_on(CLOCK_MONOTONIC) + gap;
		pages[i * PAGE] = 1;
		while (seconds_on(CLOCK_MONOTONIC) < end)
			;
	}
	madvise((char *)pages, count * PAGE, MADV_DONTNEED);
}

__attribute__((noinline)) void fast(char *pages)
{
	touch(pages, FAST_PAGES, 5e-6);
}

__attribute__((noinline)) void slow(char *pages)
{
	touch(pages, SLOW_PAGES, 250e-6);
}

int main(void)
{
	char *pages = mmap(NULL, FAST_PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(pages, FAST_PAGES * PAGE, MADV_NOHUGEPAGE);
	for (int turn = 0; turn < TURNS; turn++) {
		fast(pages);
		slow(pages);
	}
	printf("fast %d slow %d\n", TURNS * FAST_PAGES, TURNS * SLOW_PAGES);
	return 0;
}
