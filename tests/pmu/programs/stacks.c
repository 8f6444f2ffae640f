// Spends about equal times in places where stacks are hard to walk, each under a function of its
// own.
#include "work.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#define APART __attribute__((noinline))
// Keeps the call before it from becoming a jump.
#define STAY() __asm__ volatile("" ::: "memory")
#define FOR_A_WHILE                                                                                \
	for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.06;                              \
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)                                           \
		for (int i = 0; i < 5000; i++)

static volatile size_t sink;
static const char *volatile word = "a";

WORKER(leaf)

APART void in_leaf(void)
{
	FOR_A_WHILE
	leaf(256);
}

// Nearly all prologue and epilogue.
APART void shallow(int depth)
{
	if (depth)
		shallow(depth - 1);
	STAY();
}

APART void in_prologues(void)
{
	FOR_A_WHILE
	shallow(8 + i % 2);
}

APART void variable_frame(int size)
{
	char bytes[size];
	__asm__ volatile("" ::"r"(bytes) : "memory");
	leaf(16);
	STAY();
}

APART void in_variable_frames(void)
{
	FOR_A_WHILE
	variable_frame(1 + i % 100);
}

APART void in_plt(void)
{
	FOR_A_WHILE
	sink = strlen(word);
}

APART void in_libc(void)
{
	char digits[32];
	FOR_A_WHILE
	sink = snprintf(digits, sizeof digits, "%d", i);
}

APART void in_vdso(void)
{
	struct timespec now;
	FOR_A_WHILE
	clock_gettime(CLOCK_MONOTONIC, &now);
}

APART void *in_thread(void *unused)
{
	FOR_A_WHILE
	leaf(256);
	return unused;
}

APART void in_handler(int number __attribute__((unused)))
{
	FOR_A_WHILE
	leaf(256);
}

APART void raising(void)
{
	signal(SIGUSR1, in_handler);
	raise(SIGUSR1);
	STAY();
}

int main(int argc, char **argv)
{
	if (argc > 1) { // in_plt alone, so many times
		for (long turns = strtol(argv[1], NULL, 10); turns > 0; turns--)
			in_plt();
		return 0;
	}
	pthread_t thread;
	in_leaf();
	in_prologues();
	in_variable_frames();
	in_plt();
	in_libc();
	in_vdso();
	raising();
	return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
}
