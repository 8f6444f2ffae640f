// Every new thread starts in our code, to open its own events.
#include "sampler/count_loader.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/start.h"
#include "sampler/wrap/next.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

static void *run_thread(void *argument)
{
	// The C library keeps the thread's descriptor at the top of its stack.
	enum {
		DESCRIPTOR_AND_GUARD = 8192
	};
	struct thread_state *thread = argument;
	uint64_t top = (uint64_t)__builtin_frame_address(0), block_top = (uint64_t)pthread_self();
	thread->stack = (struct stack_extent){block_top - thread->stack_size + DESCRIPTOR_AND_GUARD,
					      block_top > top ? block_top : top};
	signals_program_blocks = thread->inherits_block;
	count_loader_await();
	start_thread(thread);
	return thread->start(thread->argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
	pthread_attr_t defaults;
	size_t size = 0;
	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
	pthread_attr_destroy(&defaults);
	return size;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
			  void *(*start)(void *), void *argument)
{
	struct thread_state *thread =
		start_early() && process_is_recording() ? thread_take() : NULL;
	if (!thread)
		return NEXT(pthread_create)(handle, attributes, start, argument);
	thread->start = start;
	thread->argument = argument;
	thread->stack_size = stack_size_of(attributes);
	thread->inherits_block = signals_program_blocks;
	thread->times.created_ticks = ticks_now();
	int error = NEXT(pthread_create)(handle, attributes, run_thread, thread);
	if (error)
		thread_release(thread);
	return error;
}

// The C library's goes past pthread_create. A thread's result is passed as a pointer there too.
EXPORT int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
	int error =
		pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))start, argument);
	return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}
