// A library that works in its constructor, in its own thread too, as one that builds tables does.
#include "cases.h"

WORKER(constructor_work)
WORKER(pool_work)

static void *run_pool(void *unused)
{
	sigset_t all;
	sigfillset(&all);
	REQUIRE(!pthread_sigmask(SIG_BLOCK, &all, NULL));
	pool_work(0.1);
	return unused;
}

__attribute__((constructor)) static void set_up(void)
{
	constructor_work(0.1);
	pthread_join(start_thread(run_pool, NULL), NULL);
}
