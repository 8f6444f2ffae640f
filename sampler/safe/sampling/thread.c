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

// After this many threads in a row that each cost less than opening their events several times,
// the next is taken to be like them.
enum {
	SHORT_THREAD_NS = 500 * NS_PER_US,
	SHORT_THREADS_IN_A_ROW = 64
};

static uint32_t short_threads;

static void map_signal_stack(struct lane *lane)
{
	char *memory = lane->signal_stack.ss_sp ? NULL : sys_map(GUARD_SIZE + SIGNAL_STACK_SIZE);
	if (!memory)
		return;
	sys(SYS_mprotect, memory, GUARD_SIZE, PROT_NONE);
	lane->signal_stack = (stack_t){.ss_sp = memory + GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE};
}

long thread_set_signal_stack(struct lane *lane, const stack_t *wanted)
{
	// Theirs goes first, for the kernel to judge it.
	long status = sys(SYS_sigaltstack, wanted, 0);
	if (status)
		return status;
	sys(SYS_sigaltstack, 0, &lane->program_signal_stack);
	if (lane->program_signal_stack.ss_size < ENOUGH_STACK && lane->signal_stack.ss_sp)
		sys(SYS_sigaltstack, &lane->signal_stack, 0);
	return 0;
}

void thread_begin(struct lane *lane)
{
	uint64_t mask = sys_block_signals();
	signals_given_up = false;
	signals_program_blocks |= (mask & SAMPLE_SIGNAL_BIT) != 0;
	map_signal_stack(lane);
	stack_t current = {0};
	sys(SYS_sigaltstack, 0, &current);
	if (current.ss_sp != lane->signal_stack.ss_sp)
		thread_set_signal_stack(lane, &current);
	counted_begin_thread(lane);
	own_lane = lane;
	if (!lane->signal_stack.ss_sp)
		process_lose(RAW_LOST_THREADS);
	else if (lane->number && LOAD(short_threads) >= SHORT_THREADS_IN_A_ROW)
		events_start_at_first_tick(&lane->events);
	else
		events_start(&lane->events);
	// After the events: opening a machine's first one sleeps for some 20 ms, which are not the
	// program's.
	if (lane->events.is_put_off)
		times_start_from_creation(&lane->times);
	else
		times_start(&lane->times, descriptors_to_spare());
	sample_begin_thread(lane);
	sys_mask_signals(SIG_SETMASK, mask & ~SAMPLE_SIGNAL_BIT);
}

void thread_end(struct lane *lane)
{
	uint64_t mask = sys_block_signals();
	counted_pause();
	events_stop(&lane->events);
	signals_drain();
	omp_end_thread(lane);
	trace_end_polls();
	if (times_stop(&lane->times, descriptors_to_spare()) < SHORT_THREAD_NS)
		__atomic_fetch_add(&short_threads, 1, __ATOMIC_RELAXED);
	else
		STORE(short_threads, 0);
	STORE(lane->open_site, NULL);
	regions_end_all(&lane->regions);
	own_lane = NULL;
	// The next thread of this lane gets the alternate stack, unless this one is leaving on it.
	if (sys(SYS_sigaltstack, &lane->program_signal_stack, 0))
		lane->signal_stack.ss_sp = NULL;
	lane_release(lane);
	sys_mask_signals(SIG_SETMASK, mask);
}
