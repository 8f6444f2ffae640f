// Narrows a profile in memory to named regions, to a routine, or to a span of the run.
#pragma once

#include "analysis/selection.h"

// Its values must be loaded, and its rows are stale afterwards. Fails for a name that it lacks, and
// for a routine or a span without any time.
bool profile_narrow(struct profile *profile, const struct selection *selection, GError **error);
