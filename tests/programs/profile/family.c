// Works in a thread, a forked child and a program run by system; then sleeps, and makes the kernel
// work.
#include "spin.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

SPINNER(in_thread)
SPINNER(in_fork)
SPINNER(in_system)

static void *run_thread(void *unused)
{
	printf("in_thread %f\n", in_thread(0.4));
	return unused;
}

__attribute__((noinline)) void nap(void)
{
	double start = seconds_on(CLOCK_MONOTONIC);
	usleep(500000); // the nap
	printf("nap %f\n", seconds_on(CLOCK_MONOTONIC) - start);
}

__attribute__((noinline)) void copy_zeros(void)
{
	static char buffer[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);
	double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), used = 0;
	while (used < 0.5) {
		for (int i = 0; i < 2000; i++)
			if (read(fd, buffer, sizeof buffer) < 0)
				abort();
		used = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
	}
	printf("kernel %f\n", used); // all but a few instructions a megabyte
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	if (*mode == 's')
		return printf("in_system %f\n", in_system(0.4)) < 0;
	if (*mode == 'b')
		return in_thread(0.2) < 0 || getchar() != EOF;
	if (*mode == 'p') {
		double start = seconds_on(CLOCK_MONOTONIC);
		in_thread(0.3);
		nap();
		copy_zeros();
		return printf("wall %f\n", seconds_on(CLOCK_MONOTONIC) - start) < 0;
	}
	if (fork() == 0)
		return printf("in_fork %f\n", in_fork(0.4)) < 0;
	pthread_t thread;
	pthread_create(&thread, NULL, run_thread, NULL);
	pthread_join(thread, NULL);
	wait(NULL);
	return system("./family system");
}
