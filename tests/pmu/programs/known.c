// Usage: known MILLIONS [kernel]
// Executes that many million instructions, three quarters of them in heavy and the rest in light.
// With "kernel" it first spends a while almost wholly in system calls.
#include "work.h"

#include <fcntl.h>

WORKER(heavy)
WORKER(light)

// At the bottom of a deep stack, where a sample costs more.
static __attribute__((noinline)) void stay_in_kernel(int depth)
{
	if (depth) {
		stay_in_kernel(depth - 1);
		__asm__ volatile("");
		return;
	}
	static char zeros[16 << 10];
	int fd = open("/dev/zero", O_RDONLY);
	while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.15)
		for (int i = 0; i < 100; i++)
			if (read(fd, zeros, sizeof zeros) < 0)
				exit(1);
	close(fd);
}

int main(int argc, char **argv)
{
	uint64_t quarter = (argc > 1 ? strtoul(argv[1], NULL, 10) : 4) * MILLION / 4;
	enter_kernel_often();
	if (argc > 2)
		stay_in_kernel(100);
	double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	heavy(3 * quarter);
	double middle = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	light(quarter);
	printf("heavy took %f\nlight took %f\n", middle - start,
	       seconds_on(CLOCK_THREAD_CPUTIME_ID) - middle);
	return 0;
}
