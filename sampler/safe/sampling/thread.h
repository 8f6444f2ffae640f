// Starts and ends the record of the calling thread. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// The lane's stack extent must be set.
void thread_begin(struct lane *lane);
void thread_end(struct lane *lane);

// Gives the thread the alternate stack that the program asks for, unless our handler would not fit
// on it; then, and if the program wants none, ours. Returns 0 or minus the error number.
long thread_set_signal_stack(struct lane *lane, const stack_t *wanted);
