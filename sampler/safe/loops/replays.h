// Chooses the samples whose loops are replayed. The handler only copies; the helper thread replays,
// and records addresses and steps, but none of the program's values. Signal-safe.
#pragma once

#include "sampler/safe/stacks/walker.h"

// From a sample's handler, with a walker that has just been started.
void replays_capture(uint32_t thread, const struct walker *walker, const ucontext_t *context,
		     uint64_t ticks);
// For the helper thread.
void replays_run(void);
void replays_after_fork(void);
