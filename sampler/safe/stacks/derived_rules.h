// Unwind rules for code without tables, from what its instructions do to the stack. Signal-safe;
// callers hold the lock in frames.c. `is_interrupted` is false for a frame that is in a call.
#pragma once

#include "sampler/safe/stacks/frames.h"

// By a way from the frame's address to a return.
struct rule derive_from_return(const struct frame *frame, bool is_interrupted);
// By a way from the start of its function, for one that never returns. The start is only a guess,
// so the rule must be checked.
struct rule derive_from_start(const struct frame *frame, bool is_interrupted, uint64_t start);
