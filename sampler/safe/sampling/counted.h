// The sampler's side of a counted run: which threads run from the copies, and when. MPI calls do
// not, as their time is not their functions'. Signal-safe.
#pragma once

#include "sampler/count/count.h"
#include "sampler/safe/sampling/thread_state.h"

// NULL in a plain run.
extern const struct counting *counting;
// Why a run that was to be counted is not.
extern char counted_failure[256];

// Leaves the calling thread outside the copies.
void counted_begin_thread(struct thread_state *thread);

// Both take effect from their return on.
static inline void counted_pause(void)
{
	if (counting)
		counting->pause();
}

static inline void counted_resume(const struct thread_state *thread)
{
	if (counting && thread && thread->is_counted && !thread->open_site)
		counting->resume();
}

// Whether the calling thread belongs in the copies now.
bool counted_is_due(void);
// Sends a thread that a sample has found outside the copies back into them.
void counted_enter(struct thread_state *thread, ucontext_t *context);

void counted_write_process(struct raw_writer *writer);
