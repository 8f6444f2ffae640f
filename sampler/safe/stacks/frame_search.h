// The kernel tells only the pc and the stack pointer of a sleeping thread. A frame that is based on
// another register is found by trying that register's possible values. Signal-safe.
#pragma once

#include "sampler/safe/stacks/walker.h"

// Gives the walker the register that its frame's rule lacks, if the stack leaves no doubt of it.
bool frame_search_base(struct walker *walker);
// Settles the RULE_TO_DERIVE of the walker's frame.
void frame_search_rule(struct walker *walker);
// Whether a frame's address can be that of a caller.
bool frame_follows_call(const struct frame *frame);
