// Takes samples. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// For a signal of ours, with all signals blocked.
void sample_take(struct thread_state *thread, const siginfo_t *info, ucontext_t *context);
// Around a call in which the calling thread sleeps. After a true from the begin, end it, and
// clear `sleeps.reason` once our signal can come again. `is_here` is false after a jump out of it.
bool sample_begin_sleep(struct thread_state *thread, uint32_t reason);
void sample_end_sleep(struct thread_state *thread, bool is_here);
// Notes the stack of a thread that is about to die, as the place where it was last seen.
void sample_last_place(struct thread_state *thread, const ucontext_t *context);
void sample_begin_thread(struct thread_state *thread);
