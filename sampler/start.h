// Starts the sampler in a process, and again in each forked child.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// Starts all that needs no malloc, if that has not happened yet: the allocator or a sanitizer may
// create a thread before any constructor runs. False if nothing is recorded.
bool start_early(void);

// Records the calling thread until it ends.
void start_thread(struct thread_state *thread);
