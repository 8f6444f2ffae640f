// Threads that hold the locks that a careless sampler would take, and that come and go.
#include "cases.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>

static atomic_bool stop;
static void (*throw_and_catch)(void);

static void trace(void)
{
	void *frames[32];
	REQUIRE(backtrace(frames, 32) > 1);
}

static int visit(struct dl_phdr_info *info, size_t size, void *sum)
{
	*(size_t *)sum += size + info->dlpi_phnum;
	return 0;
}

static void list_libraries(void)
{
	size_t sum = 0;
	dl_iterate_phdr(visit, &sum);
	REQUIRE(sum);
}

static void allocate(void)
{
	volatile char *block = malloc(1 << 20);
	REQUIRE(block);
	block[0] = 1;
	free((void *)block);
}

static void *repeat(void *function)
{
	while (!stop)
		((void (*)(void))function)();
	return NULL;
}

static void amid_storm(void (*act)(int))
{
	throw_and_catch = symbol(load("libthrower.so"), "throw_and_catch");
	void (*const jobs[])(void) = {throw_and_catch, trace, list_libraries, allocate};
	pthread_t threads[4];
	for (int i = 0; i < 4; i++)
		threads[i] = start_thread(repeat, jobs[i]);
	double end = seconds(CLOCK_MONOTONIC) + 0.2;
	for (int i = 0; i < 4 || seconds(CLOCK_MONOTONIC) < end; i++)
		act(i);
	stop = true;
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void load_and_unload(int turn)
{
	void *library = load(turn % 2 ? "libfirst.so" : "libsecond.so");
	REQUIRE(((int (*)(void))symbol(library, "count_in_thread"))() == 1);
	REQUIRE(!dlclose(library));
}

CASE(loading_storm)
{
	amid_storm(load_and_unload);
}

static void fork_and_wait(int turn)
{
	pid_t child = fork();
	if (!child) {
		spin(0.001);
		_exit(turn % 100);
	}
	REQUIRE(status_of(child) == turn % 100 << 8);
}

CASE(forking_storm)
{
	amid_storm(fork_and_wait);
}

static void *allocate_once(void *result)
{
	allocate();
	return result;
}

CASE(short_threads)
{
	for (int round = 0; round < 250; round++) {
		pthread_t threads[8];
		void *result;
		for (int i = 0; i < 8; i++)
			threads[i] = start_thread(allocate_once, &threads[i]);
		for (int i = 0; i < 8; i++)
			REQUIRE(!pthread_join(threads[i], &result) && result == &threads[i]);
	}
}

static void *work_in_thread(void *unused)
{
	work(0.1);
	return unused;
}

CASE(thread_churn)
{
	for (int i = 0; i < 3000; i++)
		pthread_join(start_thread(allocate_once, NULL), NULL);
	pthread_join(start_thread(work_in_thread, NULL), NULL);
}

// How long the thread has been in the kernel's run queue.
static double queued_s(void)
{
	char line[96] = "", *field = line;
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	REQUIRE(file && fgets(line, sizeof line, file) && !fclose(file));
	(void)strtod(line, &field);
	return strtod(field, NULL) / 1e9;
}

CASE(stall)
{
	double before_s = queued_s();
	work(0.1);
	getpgid(STALL_MARK);
	other_work(0.1);
	fprintf(stderr, "queued for %f\n", queued_s() - before_s);
}

CASE(exit_amid_workers)
{
	for (int i = 0; i < 3; i++)
		start_thread(repeat, i ? allocate : trace);
	work(0.06);
	exit(7);
}

// Each way out of a thread runs the destructors of a C++ plug-in, which this C program loads late.
CASE(destructors)
{
	void *library = load("libthrower.so");
	void *(*leave)(void *) = symbol(library, "leave_through_destructor");
	static const char *const ways[] = {"exit", "throw", "sleep", "spin"};
	sem_t *ready = symbol(library, "ready");
	REQUIRE(!sem_init(ready, 0, 0));
	for (int i = 0; i < 40; i++) {
		pthread_t thread = start_thread(leave, (void *)ways[i % 4]);
		void *result;
		REQUIRE(!sem_wait(ready));
		if (i % 4 >= 2)
			pthread_cancel(thread);
		REQUIRE(!pthread_join(thread, &result));
		REQUIRE((result == PTHREAD_CANCELED) == (i % 4 >= 2));
	}
	printf("%d destructors ran\n", *(int *)symbol(library, "destroyed"));
}

static atomic_bool is_masked, is_cancelled;

static void check_mask(void *unused)
{
	(void)unused;
	sigset_t mask;
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	REQUIRE(!sigismember(&mask, SIGUSR1)); // a sampler's handler blocks it
}

static void *let_signals_gather(void *unused)
{
	// By system calls, as the C library would block neither signal.
	unsigned long all = -1UL, before;
	pthread_cleanup_push(check_mask, NULL);
	// NOLINTNEXTLINE(bugprone-*): the case
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
	is_masked = true;
	do
		spin(0.02);
	while (!is_cancelled);
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
	pthread_cleanup_pop(0);
	return unused;
}

// The sample comes first, at an address that is new to it, and the cancellation must wait for it.
CASE(cancelled_during_a_sample)
{
	pthread_t thread = start_thread(let_signals_gather, NULL);
	while (!is_masked)
		usleep(1000);
	REQUIRE(!pthread_cancel(thread));
	is_cancelled = true;
	void *result;
	REQUIRE(!pthread_join(thread, &result) && result == PTHREAD_CANCELED);
	work(0.1);
}

static void *outlive(void *main_thread)
{
	pthread_join((pthread_t)main_thread, NULL);
	work(0.1);
	puts("the last thread leaves");
	pthread_exit(NULL);
}

CASE(last_thread_exits)
{
	start_thread(outlive, (void *)pthread_self());
	pthread_exit(NULL);
}

CASE(bare_thread_exit)
{
	work(0.05);
	syscall(SYS_exit, 5);
}
