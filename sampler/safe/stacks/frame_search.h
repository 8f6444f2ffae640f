// The kernel tells only the pc and the stack pointer of a sleeping thread. A frame that is based on
// another register is found by trying that register's possible values. Signal-safe.
#pragma once

#include "sampler/safe/stacks/walker.h"

// Gives the walker the register that its frame's rule lacks, if the stack leaves no doubt of it.
bool frame_search_base(struct walker *walker);
