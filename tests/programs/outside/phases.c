// `phases KIND PHASE_S TOTAL_S` takes turns between `innocent`, which only computes, and `guilty`,
// which spends its time outside the program's code. Prints how long each took, and the time
// without a CPU.
#include "../findings/clocks.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

static char bytes[1 << 20];
static int file, device, timer;

__attribute__((noinline)) void guilty(const char *kind, double seconds)
{
	long ns = (long)(seconds * 1e9);
	struct timespec length = {ns / 1000000000, ns % 1000000000};
	for (double until = wall_s() + seconds; wall_s() < until;) {
		long failed = 0;
		if (!strcmp(kind, "sync")) {
			failed = pwrite(file, bytes, 4096, 0) < 0 || fsync(file);
		} else if (!strcmp(kind, "kernel")) {
			failed = read(device, bytes, sizeof bytes) < 0;
		} else if (!strcmp(kind, "blocked")) {
			failed = timerfd_settime(timer, 0, &(struct itimerspec){.it_value = length},
						 NULL) ||
				 read(timer, bytes, 8) < 0;
		} else if (!strcmp(kind, "sleep")) {
			failed = nanosleep(&length, NULL);
		} else {
			volatile char *pages = mmap(NULL, sizeof bytes, PROT_READ | PROT_WRITE,
						    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			for (size_t i = 0; i < sizeof bytes; i += 4096)
				pages[i] = 1;
			failed = munmap((void *)pages, sizeof bytes);
		}
		if (failed)
			abort();
	}
}

__attribute__((noinline)) void innocent(double seconds)
{
	for (double until = wall_s() + seconds; wall_s() < until;)
		for (int i = 0; i < 20000; i++)
			__asm__ volatile("");
}

// Without the C library's streams, whose calls would be I/O of this program's.
static double queued_s(int schedstat)
{
	char line[100] = "", *rest;
	if (pread(schedstat, line, sizeof line - 1, 0) <= 0)
		abort();
	strtod(line, &rest);
	return strtod(rest, NULL) / 1e9;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	file = open("data", O_WRONLY | O_CREAT, 0600);
	device = open("/dev/zero", O_RDONLY);
	timer = timerfd_create(CLOCK_MONOTONIC, 0);
	int schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
	double phase_s = strtod(argv[2], NULL), until = wall_s() + strtod(argv[3], NULL);
	double guilty_s = 0, innocent_s = 0, queued_at_start = queued_s(schedstat);
	for (double start; (start = wall_s()) < until;) {
		innocent(phase_s);
		double middle = wall_s();
		guilty(argv[1], phase_s);
		innocent_s += middle - start;
		guilty_s += wall_s() - middle;
	}
	printf("guilty %f innocent %f queued %f\n", guilty_s, innocent_s,
	       queued_s(schedstat) - queued_at_start);
	return 0;
}
