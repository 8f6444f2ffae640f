// How often a statement ran. A compiler hoists instructions of a branch in front of its test, or
// out of the loop around that, where they run whether or not the branch is taken.
#pragma once

#include "report/annotate/source.h"

// Lowers the executions in the block's costs to those of instructions that were not hoisted.
void runs_leave_out_hoisted(const struct profile *profile, const struct block *block);
