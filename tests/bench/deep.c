// Usage: deep [HZ]
// Spins 40 frames deep, and prints for how many ns a profiler's signal stops it. With a
// rate, it has the task clock interrupt it for a handler that does nothing.
#include "batches.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	SIGNALS = 200
};

// The kernel clears a thread's restartable sequence when it delivers a signal, and also when it
// preempts the thread, which is rarer.
static double median_signal_ns(void)
{
	static const struct {
		uint32_t signature, landing;
	} never = {RSEQ_SIG, 0};
	static struct rseq_cs sequence;
	sequence.abort_ip = (uintptr_t)&never.landing;
	volatile struct rseq *own = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
	double gaps[SIGNALS];
	for (int count = 0; count < SIGNALS; count++) {
		own->rseq_cs = (uintptr_t)&sequence;
		double before = now_ns(), last = before;
		while (own->rseq_cs) {
			before = last;
			last = now_ns();
		}
		gaps[count] = now_ns() - before;
	}
	qsort(gaps, SIGNALS, sizeof *gaps, ascending);
	return gaps[SIGNALS / 2];
}

// Each frame is a function of its own, as in a real program.
#define FRAME(name, callee)                                                                        \
	__attribute__((noinline)) static double name(void)                                         \
	{                                                                                          \
		double result = callee();                                                          \
		__asm__ volatile("" : "+m"(result));                                               \
		return result;                                                                     \
	}
#define TWO(name, callee) FRAME(name##_inner, callee) FRAME(name, name##_inner)
#define FOUR(name, callee) TWO(name##_2, callee) TWO(name, name##_2)
#define EIGHT(name, callee) FOUR(name##_4, callee) FOUR(name, name##_4)
#define SIXTEEN(name, callee) EIGHT(name##_8, callee) EIGHT(name, name##_8)
SIXTEEN(lower, median_signal_ns)
SIXTEEN(middle, lower)
EIGHT(upper, middle)

static void do_nothing(int signal_number __attribute__((unused)))
{
}

static void interrupt_at(long hz)
{
	struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
					.size = sizeof clock,
					.config = PERF_COUNT_SW_TASK_CLOCK,
					.sample_period = 1000000000 / hz,
					.exclude_kernel = 1};
	signal(SIGIO, do_nothing);
	int fd = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
	if (fd < 0 || fcntl(fd, F_SETOWN, getpid()) || fcntl(fd, F_SETFL, O_ASYNC)) {
		perror("task clock");
		exit(1);
	}
}

int main(int argc, char **argv)
{
	if (argc > 1)
		interrupt_at(strtol(argv[1], NULL, 10));
	printf("%.0f\n", upper());
	return 0;
}
