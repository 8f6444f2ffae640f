// How often a line ran. A compiler hoists instructions of a branch in front of its test, or
// out of the loop around that, where they run whether or not the branch is taken.
#pragma once

#include "profile/profile.h"

// Sets `is_hoisted` for such locations, as far as the source text tells, and lowers the executions
// of the rows of lines to those of their other instructions.
void lines_leave_out_hoisted(struct profile *profile, bool *is_hoisted);
