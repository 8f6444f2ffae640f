// Usage: pauses kernel|sleep|join|none
// Work, and about as long in the kernel, asleep, or waiting for a thread that works.
#include "clocks.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

SPINNER(compute)

// Times its reads itself: the kernel's own figure is sampled by its tick, to a few percent.
__attribute__((noinline)) static double read_zeros(double seconds)
{
	static char buffer[1 << 22];
	int zero = open("/dev/zero", O_RDONLY);
	double inside = 0;
	for (double until = cpu_s() + seconds, start; (start = cpu_s()) < until;) {
		if (read(zero, buffer, sizeof buffer) < 0) // the read
			abort();
		inside += cpu_s() - start;
	}
	return inside;
}

__attribute__((noinline)) static double nap(void)
{
	double start = wall_s(), queued = without_cpu_s();
	for (int i = 0; i < 4; i++)
		nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL); // the sleep
	return wall_s() - start - (without_cpu_s() - queued);
}

static void *compute_aside(void *unused)
{
	compute(0.2);
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "none";
	double planted = 0;
	compute(0.2);
	if (!strcmp(mode, "kernel"))
		planted = read_zeros(1);
	if (!strcmp(mode, "sleep"))
		planted = nap();
	pthread_t thread;
	if (!strcmp(mode, "join") && !pthread_create(&thread, NULL, compute_aside, NULL))
		pthread_join(thread, NULL);
	compute(0.1);
	printf("planted %f\n", planted);
}
