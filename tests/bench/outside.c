// Prints the ns of small calls on a file, and of small allocations. These change from moment to
// moment by more than profiling adds, so each batch is compared with a bare one: the same work, by
// a way that the profiler does not see.
#include "batches.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

void *bare_malloc(size_t size) __asm__("__libc_malloc");
void bare_free(void *block) __asm__("__libc_free");

static int fd;
static double number;

static void read_number(bool is_bare)
{
	if ((is_bare ? syscall(SYS_pread64, fd, &number, sizeof number, 0)
		     : pread(fd, &number, sizeof number, 0)) < 0)
		abort();
}

static void write_number(bool is_bare)
{
	if ((is_bare ? syscall(SYS_pwrite64, fd, &number, sizeof number, 0)
		     : pwrite(fd, &number, sizeof number, 0)) < 0)
		abort();
}

// As a routine with a few small work arrays does.
static void allocate(bool is_bare)
{
	double *volatile blocks[4];
	for (int j = 0; j < 4; j++) {
		size_t size = (4 << j) * sizeof(double);
		blocks[j] = is_bare ? bare_malloc(size) : malloc(size);
		for (int k = 0; k < 4 << j; k++)
			blocks[j][k] = number;
	}
	for (int j = 0; j < 4; j++)
		is_bare ? bare_free(blocks[j]) : free(blocks[j]);
}

static double batch_ns(void (*work)(bool), bool is_bare)
{
	double start = now_ns();
	for (int i = 0; i < REPEATS; i++)
		work(is_bare);
	return (now_ns() - start) / REPEATS;
}

static void compare(const char *name, void (*work)(bool))
{
	double bare[BATCHES], seen[BATCHES];
	for (int i = 0; i < BATCHES; i++) {
		bare[i] = batch_ns(work, true);
		seen[i] = batch_ns(work, false);
	}
	qsort(bare, BATCHES, sizeof *bare, ascending);
	qsort(seen, BATCHES, sizeof *seen, ascending);
	printf("%s %.2f\nbare-%s %.2f\n", name, seen[BATCHES / 10] - bare[BATCHES / 10], name,
	       bare[BATCHES / 10]);
}

int main(void)
{
	fd = open("data", O_RDWR | O_CREAT, 0600);
	compare("pwrite", write_number);
	compare("pread", read_number);
	for (double until = now_ns() + 1e8; now_ns() < until;) // past the first, dense samples
		batch_ns(allocate, false);
	compare("malloc", allocate);
	return 0;
}
