// Locks, tasks and the waits for them. Signal-safe. The calling thread must be busy, and in a team.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// A NULL site stands for the region's own.
void omp_begin_wait(struct thread_state *thread, enum raw_construct_kind kind,
		    const struct frame *site);
void omp_end_wait(struct thread_state *thread);

// The first ends a wait. `id` is any address that tells the lock from others.
void omp_take_lock(struct thread_state *thread, const void *id);
// Returns the place that the next to take it has waited for, or NULL.
const struct frame *omp_release_lock(struct thread_state *thread, const void *id);
// While the lock is still held.
void omp_blame_holder(const void *id, const struct frame *holder);

// A task, and the wait that it was in when the thread turned to another. 0 is a region's body.
typedef uint64_t omp_activity;
omp_activity omp_new_task(const struct frame *frame);
// Returns what the thread was doing, to be switched back to.
omp_activity omp_switch_task(struct thread_state *thread, omp_activity next);
