// Programs that allocate in ways that --memory could disturb.
#include "cases.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdint.h>

static void *slots[256];
static void (*volatile release)(void *) = free;

// Each block is freed by whichever thread comes next.
static void *allocate_and_free(void *seed)
{
	uint64_t random = (uintptr_t)seed + 1;
	for (int i = 0; i < 100000; i++) {
		random = random * 6364136223846793005U + 1442695040888963407U;
		size_t size = 8 << (random >> 60);
		void *block = NULL;
		if (i % 3 == 0)
			block = realloc(malloc(8), size);
		else if (i % 3 == 1)
			block = aligned_alloc(8, size);
		else
			REQUIRE(!posix_memalign(&block, 64, size));
		REQUIRE(block && malloc_usable_size(block) >= size);
		release(__atomic_exchange_n(&slots[random >> 32 & 255], block, __ATOMIC_ACQ_REL));
	}
	return NULL;
}

CASE(allocation_storm)
{
	volatile size_t too_much = SIZE_MAX / 2;
	void *volatile refused = calloc(too_much, 4);
	printf("refused: %d, errno %d\n", !refused, errno);
	printf("free is free: %d\n", release == free);
	pthread_t threads[3];
	for (long i = 0; i < 3; i++)
		threads[i] = start_thread(allocate_and_free, (void *)i);
	for (int i = 0; i < 20; i++) {
		dlclose(load("libfirst.so"));
		pid_t child = fork();
		if (!child) {
			release(strdup("in the child"));
			_exit(0);
		}
		REQUIRE(!status_of(child));
	}
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
