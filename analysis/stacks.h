// Whole call stacks and what they cost, for exports. The profile's values must be loaded.
#pragma once

#include "profile/profile.h"

// The own amounts of these threads by context, then metric; time is in ns. The caller frees them.
double *stacks_sum(const struct profile *profile, const GArray *threads);

// Sets `contexts` (int) to those from main or the thread's routine down to this one, as in the
// tree. NONE gives none.
void stack_of_context(const struct profile *profile, int context, GArray *contexts);
