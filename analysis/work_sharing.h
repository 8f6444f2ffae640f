// Where OpenMP hands out work as threads ask for it, a thread does other work in each run, and only
// the sum over a process's threads has rates.
#pragma once

#include "profile/profile.h"

// Whether the counts of these threads, in order of their ids, go with their times.
bool work_fits_threads(const struct profile *profile, const int *threads, guint count);
