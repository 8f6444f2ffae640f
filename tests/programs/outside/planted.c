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

__attribute__((noinline)) void slow_io(void)
{
	for (double until = wall_s() + 0.01; !is_clean && wall_s() < until;)
		if (pwrite(file, field, sizeof field, 0) < 0 || fsync(file))
			abort();
}

__attribute__((noinline)) void small_io(void)
{
	size_t size = is_clean ? sizeof field / 4 : sizeof *field;
	for (size_t at = 0; at < sizeof field / 4; at += size)
		if (pread(file, (char *)field + at, size, (off_t)at) < 0)
			abort();
}

__attribute__((noinline)) void formatted_io(void)
{
	FILE *out = fopen("text", "w");
	for (int i = 0; !is_clean && i < 40000; i++)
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
	for (int i = 0; !is_clean && i < 4; i++)
		munmap(touch_new_pages(8L * MB), 8L * MB);
}

__attribute__((noinline)) void allocator(void)
{
	for (int i = 0; !is_clean && i < 1000000; i++) {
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
	if (argc < 2 || write(file, field, sizeof field) < 0)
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
