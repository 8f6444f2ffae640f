// The way into the thread's record, and out again, for both kinds of runtime.
#pragma once

#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/openmp/waits.h"

static inline struct thread_state *thread_enter(void)
{
	struct thread_state *thread = own_thread;
	if (!thread || thread->busy)
		return NULL;
	thread_set_busy(thread, true);
	return thread;
}

static inline void thread_leave(struct thread_state **thread)
{
	if (*thread)
		thread_set_busy(*thread, false);
}

// Gcc's code on an OMPT runtime would be heard twice, so a team listens to the one that opened it.
enum event_source {
	BY_HOOKS = 1,
	BY_OMPT = 2
};

static inline struct thread_state *thread_enter_team(enum event_source sources)
{
	const struct thread_state *thread = own_thread;
	const struct member *member = thread ? omp_member(thread->omp) : NULL;
	return member && !thread->omp->untimed && !thread->open_site &&
			       sources & (member->is_hooked ? BY_HOOKS : BY_OMPT)
		       ? thread_enter()
		       : NULL;
}

// For what only the program's own code does. The thread cannot then be waiting.
static inline struct thread_state *thread_enter_working(enum event_source sources)
{
	struct thread_state *thread = thread_enter_team(sources);
	if (thread && thread->omp->waiting) {
		omp_abandon_wait(thread);
		thread_leave(&thread);
		return thread_enter_team(sources);
	}
	return thread;
}

// Declares a thread state that is busy until the end of the block, or NULL.
#define ENTERED __attribute__((cleanup(thread_leave))) struct thread_state *

static inline void record_begin_wait(enum event_source sources, enum raw_construct_kind kind,
				     const void *caller)
{
	ENTERED thread = thread_enter_working(sources);
	if (thread)
		omp_begin_wait(thread, kind, omp_call_site(thread, caller));
}

static inline void record_end_wait(enum event_source sources)
{
	ENTERED thread = thread_enter_team(sources);
	if (thread)
		omp_end_wait(thread);
}

static inline void record_end_barrier(enum event_source sources)
{
	ENTERED thread = thread_enter_team(sources);
	if (thread)
		omp_end_barrier(thread);
}

static inline void record_take_lock(enum event_source sources, const void *id)
{
	ENTERED thread = thread_enter_team(sources);
	if (thread)
		omp_take_lock(thread, id);
}

static inline void record_release_lock(enum event_source sources, const void *id)
{
	ENTERED thread = thread_enter_team(sources);
	if (thread)
		omp_blame_holder(id, omp_release_lock(thread, id));
}
