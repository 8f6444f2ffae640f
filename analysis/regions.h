// The program's named phases: their rows in the profile, and what --region chooses.
#pragma once

#include "analysis/overview.h"

#define OUTSIDE_REGIONS "[outside]"

// Sets each region's times from the threads' values.
void regions_summarize(struct profile *profile, const GArray *threads);

// What is left of the time.
struct region regions_outside(const struct profile *profile, const struct overview *overview);

// By region + 1: the named regions and those inside them. NULL for a name that it lacks. The caller
// frees the array.
bool *regions_choose(const struct profile *profile, char *const *names, GError **error);
