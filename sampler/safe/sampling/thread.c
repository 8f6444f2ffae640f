#include "sampler/safe/sampling/thread.h"
#include "sampler/safe/sampling/counted.h"

#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/sampling/sample.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/safe/system/descriptors.h"

#include <sys/mman.h>

// Go's handlers run on ours too. Pages that are never touched cost nothing.
enum {
	SIGNAL_STACK_SIZE = 256 << 10,
	ENOUGH_STACK = 64 << 10,
	GUARD_SIZE = 64 << 10
};

// Opening its events is a large part of a short thread's cost. After this many short threads in a
// row, the next is taken to be short too.
enum {
	SHORT_THREAD_NS = 500 * NS_PER_US,
	SHORT_THREADS_IN_A_ROW = 64
};

static uint32_t short_threads;

static void map_signal_stack(struct thread_state *thread)
{
	char *memory = thread->signal_stack.ss_sp ? NULL : sys_map(GUARD_SIZE + SIGNAL_STACK_SIZE);
	if (!memory)
		return;
	sys(SYS_mprotect, memory, GUARD_SIZE, PROT_NONE);
	thread->signal_stack =
		(stack_t){.ss_sp = memory + GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE};
}

long thread_set_signal_stack(struct thread_state *thread, const stack_t *wanted)
{
	// Theirs goes first, for the kernel to judge it.
	long status = sys(SYS_sigaltstack, wanted, 0);
	if (status)
		return status;
	sys(SYS_sigaltstack, 0, &thread->program_signal_stack);
	if (thread->program_signal_stack.ss_size < ENOUGH_STACK && thread->signal_stack.ss_sp)
		sys(SYS_sigaltstack, &thread->signal_stack, 0);
	return 0;
}

void thread_begin(struct thread_state *thread)
{
	uint64_t mask = sys_block_signals();
	signals_given_up = false;
	signals_program_blocks |= (mask & SAMPLE_SIGNAL_BIT) != 0;
	map_signal_stack(thread);
	stack_t current = {0};
	sys(SYS_sigaltstack, 0, &current);
	if (current.ss_sp != thread->signal_stack.ss_sp)
		thread_set_signal_stack(thread, &current);
	thread->busy = false; // an earlier thread may have been cancelled in our code
	counted_begin_thread(thread);
	own_thread = thread;
	if (!thread->signal_stack.ss_sp)
		process_lose(RAW_LOST_THREADS);
	else if (thread->number && LOAD(short_threads) >= SHORT_THREADS_IN_A_ROW)
		events_start_at_first_tick(&thread->events);
	else
		events_start(&thread->events);
	// After the events: opening a machine's first one sleeps for some 20 ms, which are not the
	// program's.
	if (thread->events.is_put_off)
		times_start_from_creation(&thread->times);
	else
		times_start(&thread->times, descriptors_to_spare());
	sample_begin_thread(thread);
	sys_mask_signals(SIG_SETMASK, mask & ~SAMPLE_SIGNAL_BIT);
}

void thread_end(struct thread_state *thread)
{
	uint64_t mask = sys_block_signals();
	counted_pause();
	events_stop(&thread->events);
	signals_drain();
	omp_end_thread(thread);
	trace_end_polls();
	polling_end_batch(&thread->polling);
	if (times_stop(&thread->times, descriptors_to_spare()) < SHORT_THREAD_NS)
		__atomic_fetch_add(&short_threads, 1, __ATOMIC_RELAXED);
	else
		STORE(short_threads, 0);
	if (thread->open_site) // it was cancelled there
		thread_close_call(thread, ticks_between(thread->open_ticks, ticks_now()));
	STORE(thread->sleeps.since, 0);
	regions_end_all(&thread->regions);
	own_thread = NULL;
	// The next thread with this record gets the alternate stack, unless this one is leaving on
	// it.
	if (sys(SYS_sigaltstack, &thread->program_signal_stack, 0))
		thread->signal_stack.ss_sp = NULL;
	thread_release(thread);
	sys_mask_signals(SIG_SETMASK, mask);
}
