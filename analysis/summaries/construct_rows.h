// Sums the selected threads' OpenMP values: by construct, and into those threads' own rows.
#pragma once

#include "profile/profile.h"

// `threads` are ids, by rank and process.
void openmp_summarize(struct profile *profile, const GArray *threads);
