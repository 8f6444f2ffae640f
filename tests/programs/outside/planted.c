// Each argument names one way to lose time outside the computation, or with "clean" its cure.
#include "../findings/clocks.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	MB = 1 << 20,
	PAGE = 4096
};
static double field[MB / 8];
static void *volatile kept;
static int file;
static bool is_clean;

// A problem takes as much CPU time on any machine, and its cure none.
static bool goes_on(double start)
{
	return !is_clean && cpu_s() < start + 0.01;
}

__attribute__((noinline)) void slow_io(void)
{
	for (double until = wall_s() + 0.01; !is_clean && wall_s() < until;)
		if (pwrite(file, field, sizeof field, 0) < 0 || fsync(file))
			abort();
}

__attribute__((noinline)) void small_io(void)
{
	if (is_clean && pread(file, field, sizeof field / 4, 0) < 0)
		abort();
	for (double start = cpu_s(); goes_on(start);)
		for (int i = 0; i < 2000; i++)
			if (pread(file, &field[i], sizeof *field, i * (off_t)sizeof *field) < 0)
				abort();
}

// To no disk, whose speed would be a finding too.
__attribute__((noinline)) void formatted_io(void)
{
	FILE *out = fopen("/dev/null", "w");
	for (double start = cpu_s(); goes_on(start);)
		for (int i = 0; i < 5000; i++)
			fprintf(out, "%.15e\n", i * 0.1);
	fclose(out);
}

// A macro, so that the lines are the caller's.
#define touch_new_pages(size)                                                                      \
	({                                                                                         \
		char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,                             \
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);                            \
		madvise(pages, size, MADV_NOHUGEPAGE);                                             \
		for (long at = 0; at < (size); at += PAGE)                                         \
			((volatile char *)pages)[at] = 1;                                          \
		pages;                                                                             \
	})

__attribute__((noinline)) void page_faults(void)
{
	for (double start = cpu_s(); goes_on(start);)
		munmap(touch_new_pages(8L * MB), 8L * MB);
}

__attribute__((noinline)) void allocator(void)
{
	for (double start = cpu_s(); goes_on(start);)
		for (int i = 0; i < 100000; i++) {
			kept = malloc(48);
			free(kept);
		}
}

// The cure takes as much, but all at the start.
__attribute__((noinline)) void memory_growth(void)
{
	if (!is_clean || !kept)
		kept = touch_new_pages((is_clean ? 400L : 8L) * MB);
}

__attribute__((noinline)) void relax(void)
{
	for (double until = wall_s() + 0.02; wall_s() < until;)
		count_to(1);
}

int main(int argc, char **argv)
{
#define PROBLEM(name)                                                                              \
	{                                                                                          \
#name, name                                                                        \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} problems[] = {PROBLEM(slow_io),     PROBLEM(small_io),  PROBLEM(formatted_io),
			PROBLEM(page_faults), PROBLEM(allocator), PROBLEM(memory_growth)};
	is_clean = argc > 2 && !strcmp(argv[2], "clean");
	file = open("data", O_RDWR | O_CREAT, 0600);
	if (argc < 2 || ftruncate(file, sizeof field))
		return 2;
	for (int step = 0; step < 50; step++) {
		for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
			if (!strcmp(argv[1], problems[i].name))
				problems[i].run();
		relax();
	}
	if (argc > 2 && !strcmp(argv[2], "killed"))
		raise(SIGKILL);
	return 0;
}
