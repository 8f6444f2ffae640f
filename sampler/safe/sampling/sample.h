// Takes samples. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// For a signal of ours, with all signals blocked.
void sample_take(struct thread_state *thread, const siginfo_t *info, ucontext_t *context);
// Notes that the calling thread has just slept here, since the given tick.
void sample_pause(struct thread_state *thread, uint64_t start_ticks);
// Notes the stack of a thread that is about to die, as the place where it was last seen.
void sample_last_place(struct thread_state *thread, const ucontext_t *context);
void sample_begin_thread(struct thread_state *thread);
