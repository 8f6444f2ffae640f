// The record of one thread. Once a process has had many threads, a new one takes over the record
// of one that has ended, so that memory follows the number alive at once. Signal-safe.
#pragma once

#include "sampler/safe/io/file_uses.h"
#include "sampler/safe/memory/allocations.h"
#include "sampler/safe/mpi/comm_events.h"
#include "sampler/safe/mpi/partners.h"
#include "sampler/safe/mpi/polling.h"
#include "sampler/safe/openmp/thread.h"
#include "sampler/safe/output/trace.h"
#include "sampler/safe/sampling/clock_rate.h"
#include "sampler/safe/sampling/events.h"
#include "sampler/safe/sampling/regions.h"
#include "sampler/safe/sampling/timeline.h"
#include "sampler/safe/stacks/tree.h"
#include "sampler/safe/states/kernel_ticks.h"
#include "sampler/safe/states/looks.h"
#include "sampler/safe/states/times.h"
#include "sampler/safe/system/ticks.h"

#include <signal.h>

struct call_site {
	const char *name;
	// Copied from its frame, for as long as it is among the recent sites.
	uint64_t pc;
	const bool *is_loaded;
	uint32_t index, region;
	uint64_t calls, ticks, bytes;
	uint64_t unplaced_ticks; // not yet charged to a stack
	const struct frame *frame;
	bool is_on_files, has_short_call;
	struct node *node;    // if the site is for one call path alone
	struct file_use *use; // the last
	uint64_t late_bytes;  // added by any thread
	uint64_t written;     // belongs to the raw writer
	uint64_t failed_polls, failed_ticks, between_polls_ticks, with_comm_events;
	struct site_class {
		uint64_t count, amount, written;
	} classes[RAW_HISTOGRAMS][RAW_CLASSES];
};

static inline unsigned site_add_to_histogram(struct call_site *site, enum raw_histogram by,
					     uint64_t amount)
{
	unsigned class = class_of(amount) < RAW_CLASSES ? class_of(amount) : RAW_CLASSES - 1;
	struct site_class *bucket = &site->classes[by][class];
	STORE(bucket->amount, bucket->amount + amount);
	STORE(bucket->count, bucket->count + 1);
	return class;
}

// What earlier samples have explained of the thread's time.
struct last_sample {
	uint64_t ticks, call_ticks, sleeping_call_ticks; // at the last sample
	uint64_t kernel_ticks;                           // at the last sample of the kernel
	uint64_t clock_ticks;                            // at the last reading of the clocks
};

struct thread_state {
	uint32_t number;
	uint32_t taken;
	uint32_t open_file; // of open_site
	bool is_programs;   // one of its threads was not started by the MPI library
	bool busy;          // the thread is in our code and the tree may be half changed

	// While a call on a file makes the thread busy: the caller's stack pointer.
	uint64_t busy_sp;

	struct call_site *open_site;
	uint64_t open_ticks, open_sp;
	uint64_t call_ticks; // of all calls that have ended
	uint64_t file_ticks; // the part of call_ticks that was on files
	uint64_t outside_ns; // sampled outside calls
	uint32_t last_node;
	bool faulted;
	uint64_t last_node_ticks;
	struct last_sample last_sample;
	uint64_t first_ticks; // when the thread began
	struct polling polling;
	struct thread_regions regions;
	struct comm_log *comm_events; // from its first message on
	struct omp_thread *omp;       // from its first team on
	bool is_in_league;            // OpenMP's `teams`, whose waits no runtime reports
	struct clock_rate clock_rate;
	struct counters *counters; // in a counted run
	bool is_counted;
	struct stack_extent stack;
	struct python_thread python;

	struct trace trace;
	struct events events;
	struct times times;
	struct kernel_ticks kernel_ticks;
	struct sleeps sleeps;
	struct looks looks;
	struct file_uses file_uses;
	struct allocations allocations;
	struct partners partners;
	struct known_path *known_paths; // from its first call on a file on
	struct pool sites;
	struct map sites_by_place;
	struct call_site *recent_sites[128];
	struct node *profiler_cells[RAW_METRICS];
	uint64_t written; // belongs to the raw writer

	// From pthread_create to the new thread.
	void *(*start)(void *);
	void *argument;
	size_t stack_size;
	bool inherits_block;

	stack_t signal_stack, program_signal_stack;
	struct timeline timeline;
	struct tree tree;
};

// Exported for the shims.
extern THREAD_LOCAL struct thread_state *own_thread __asm__("sample_run_thread")
	__attribute__((visibility("default")));

// For a thread that the caller is about to start. NULL, with the loss counted, at a limit.
struct thread_state *thread_take(void);
void thread_release(struct thread_state *thread);

uint32_t threads_count(void);
struct thread_state *threads_at(uint32_t number);
// In a forked child, whose record starts empty.
void threads_forget(void);

static inline void thread_set_busy(struct thread_state *thread, bool busy)
{
	SIGNAL_FENCE();
	thread->busy = busy;
	SIGNAL_FENCE();
}

// Whether the thread, with this stack pointer, is in our code. Programs time out a read by jumping
// out of a signal handler, which may have interrupted our wrapper.
static inline bool thread_is_busy_at(struct thread_state *thread, uint64_t sp)
{
	if (thread->busy && thread->busy_sp && sp >= thread->busy_sp && sp < thread->stack.high &&
	    thread->busy_sp > thread->stack.low) {
		thread->tree.depth = 0;
		thread->busy_sp = 0;
		thread_set_busy(thread, false);
	}
	return thread->busy;
}

// Whether a handler of the program's has too little of its alternate stack left for a stack walk.
static inline bool thread_is_cramped_at(const struct thread_state *thread, uint64_t sp)
{
	return sp - (uint64_t)thread->program_signal_stack.ss_sp < 2048;
}

static inline void thread_remember(struct thread_state *thread, struct interval interval)
{
	timeline_add(&thread->timeline, interval);
	if (thread->comm_events)
		history_add(&thread->comm_events->history, interval);
}

// Adds the thread's stack to its tree, under the code that opened its parallel region, and returns
// the innermost node or NULL. `from` is as for tree_push_frames.
struct node *thread_add_stack(struct thread_state *thread, struct walker *walker,
			      const struct frame **from);

// Whether a timer has the thread's time, and not its samples.
static inline bool thread_is_in_call(const struct thread_state *thread)
{
	return thread->open_site || (thread->omp && thread->omp->waiting);
}

// When the open call began, or the polls that have found nothing so far; 0 if there is neither.
static inline uint64_t thread_waiting_since(const struct thread_state *thread)
{
	uint64_t since = LOAD(thread->polling.first_failure);
	return since || !LOAD(thread->open_site) ? since : LOAD(thread->open_ticks);
}

// Time in timed calls so far, the open one included. Any thread may ask.
uint64_t thread_call_ticks(const struct thread_state *thread, uint64_t now);

// Ends the open call, which counts for this long.
static inline void thread_close_call(struct thread_state *thread, uint64_t ticks)
{
	struct call_site *site = thread->open_site;
	STORE(thread->open_site, NULL);
	STORE(site->ticks, site->ticks + ticks);
	STORE(thread->call_ticks, thread->call_ticks + ticks);
	if (site->is_on_files)
		STORE(thread->file_ticks, thread->file_ticks + ticks);
}
