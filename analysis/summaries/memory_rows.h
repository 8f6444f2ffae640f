// Sums what the selected threads did with memory, by the user's line.
#pragma once

#include "profile/profile.h"

void memory_summarize(struct profile *profile, const GArray *threads);
