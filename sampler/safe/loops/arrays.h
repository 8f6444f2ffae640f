// Finds the blocks of the C library's heap that a replay's addresses lie in, and the pointers to
// them, by which the merge can name them. Only for the helper thread.
#pragma once

#include "sampler/safe/loops/replay.h"

// Adds RAW_HEAP_BLOCK and, if `looks_far`, RAW_POINTER records to the log.
void arrays_describe(const struct replay *replay, const struct capture *capture, bool looks_far);
void arrays_after_fork(void);
