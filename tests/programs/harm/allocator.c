// An allocator that, like jemalloc, sets itself up in its first call, before the sampler's
// constructor, and takes its lock around fork. `forking` below uses that lock.
#include "cases.h"

#include <poll.h>
#include <stdatomic.h>

void *__libc_malloc(size_t size);

static pthread_mutex_t arena = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool background_ran, wanted;
static sigset_t mask_in_fork;

static void *background(void *unused)
{
	spin(0.02);
	background_ran = true;
	return unused;
}

static void lock_arena(void)
{
	pthread_sigmask(SIG_BLOCK, NULL, &mask_in_fork);
	wanted = true;
	pthread_mutex_lock(&arena);
}

static void unlock_arena(void)
{
	pthread_mutex_unlock(&arena);
}

static void set_up(void)
{
	sigset_t all, before;
	sigfillset(&all);
	REQUIRE(!pthread_sigmask(SIG_BLOCK, &all, &before));
	pthread_t thread = start_thread(background, NULL);
	REQUIRE(!pthread_sigmask(SIG_SETMASK, &before, NULL));
	REQUIRE(signal(SIGUSR1, SIG_IGN) == SIG_DFL);
	REQUIRE(!poll(NULL, 0, 1) && !usleep(1500));
	REQUIRE(!pthread_atfork(lock_arena, unlock_arena, unlock_arena));
	pthread_join(thread, NULL);
}

void *malloc(size_t size)
{
	static atomic_bool started;
	if (!atomic_exchange(&started, true))
		set_up();
	return __libc_malloc(size);
}

__attribute__((constructor)) static void allocate_early(void)
{
	void *volatile block = malloc(1);
	free(block);
	REQUIRE(background_ran);
}

static __attribute__((noinline)) void code_never_seen_before(void)
{
	spin(0.03);
}

static void *hold_arena(void *holding)
{
	pthread_mutex_lock(&arena);
	*(atomic_bool *)holding = true;
	while (!wanted)
		sched_yield();
	code_never_seen_before();
	pthread_mutex_unlock(&arena);
	return NULL;
}

// Forks while another thread is sampled with the lock that fork is waiting for.
__attribute__((destructor)) static void forking(void)
{
	atomic_bool holding = false;
	pthread_t thread = start_thread(hold_arena, &holding);
	while (!holding)
		sched_yield();
	pid_t child = fork();
	if (!child)
		_exit(0);
	printf("forked: %d, with SIGTERM blocked: %d\n", status_of(child),
	       sigismember(&mask_in_fork, SIGTERM));
	pthread_join(thread, NULL);
}
