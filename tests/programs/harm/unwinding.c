// Uses the same libunwind as the sampler, and so its locks, in two threads.
#include "cases.h"

#include <fcntl.h>
#include <libunwind.h>

static __attribute__((noinline)) int count_frames(void)
{
	unw_context_t context;
	unw_cursor_t cursor;
	int count = 0;
	unw_getcontext(&context);
	REQUIRE(!unw_init_local(&cursor, &context));
	while (unw_step(&cursor) > 0)
		count++;
	return count;
}

static void *unwind(void *count)
{
	*(int *)count = count_frames();
	for (struct stint stint = {.wanted_s = 0.1}; stint_goes_on(&stint);) {
		unw_flush_cache(unw_local_addr_space, 0, 0);
		REQUIRE(count_frames() == *(int *)count);
	}
	return NULL;
}

int main(void)
{
	int in_main, in_thread;
	printf("first descriptor: %d\n", open("/dev/null", O_RDONLY));
	REQUIRE(!unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_NONE));
	count_frames(); // libunwind 1.8 opens a pipe at its first step, and two threads would race
	pthread_t thread = start_thread(unwind, &in_thread);
	unwind(&in_main);
	pthread_join(thread, NULL);
	printf("%d frames\n", in_main);
	return 0;
}
