// Starts and ends the record of the calling thread. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// The thread's stack extent must be set.
void thread_begin(struct thread_state *thread);
void thread_end(struct thread_state *thread);

// Gives the thread the alternate stack that the program asks for, unless our handler would not fit
// on it; then, and if the program wants none, ours. Returns 0 or minus the error number.
long thread_set_signal_stack(struct thread_state *thread, const stack_t *wanted);
