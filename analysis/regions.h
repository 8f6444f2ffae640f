// The program's named phases: their rows in the profile, and what --region does.
#pragma once

#include "analysis/overview.h"

#define OUTSIDE_REGIONS "[outside]"

// Sets each region's times from the threads' values.
void regions_summarize(struct profile *profile, const GArray *threads);

// What is left of the time.
struct region regions_outside(const struct profile *profile, const struct overview *overview);

// Takes out of the profile in memory all that lies outside the named regions and those inside them.
// Its values must be loaded, and its rows are stale afterwards. Fails for a name that it lacks.
bool regions_narrow(struct profile *profile, char *const *names, GError **error);
