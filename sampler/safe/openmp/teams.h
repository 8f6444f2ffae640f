// Parallel regions and their barriers, as either runtime reports them. Signal-safe. The calling
// thread must be busy.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// The master, before the runtime starts the team. `site` is an address that names the region.
// Returns NULL if it is not timed, as without an opener; either way it must be ended.
struct team *omp_begin_team(struct thread_state *thread, const struct opener *opener, uint64_t site,
			    bool is_hooked);
void omp_end_team(struct thread_state *thread);
// Each member, before it runs the body. A worker is told nothing when its last barrier ends, so it
// works that out here, at the next region.
void omp_enter_team(struct thread_state *thread, struct team *team, unsigned size);

// In a forked child, which has none of its parent's teams.
void omp_after_fork(void);

// These need a member. A NULL site stands for the barrier that ends the region.
void omp_begin_barrier(struct thread_state *thread, const struct frame *site, uint64_t now);
void omp_end_barrier(struct thread_state *thread);
void omp_note_single(struct thread_state *thread, const struct frame *site, bool runs_it);

// Ends the open wait and charges it, as far as that can be done before its barrier ends.
// Returns its length.
uint64_t omp_charge_wait(struct omp_thread *omp, uint64_t now);

// These three need no member. The first is for a waiting thread found in the program's code.
void omp_abandon_wait(struct thread_state *thread);
void omp_end_thread(struct thread_state *thread);
// The node for a sample in that frame if the thread is waiting, or else NULL.
struct node *omp_locate_wait(struct thread_state *thread, const struct frame *frame);

// What the thread has not yet traced, at most OMP_MOST_DEPTH + 1. Any thread may ask.
size_t omp_open_spans(const struct omp_thread *omp, struct trace_span *spans);
// With what is still open. Any thread may ask.
struct construct_sums omp_sums_now(const struct omp_thread *omp, const struct construct *construct);
