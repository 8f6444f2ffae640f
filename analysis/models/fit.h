// How a profile sits on the machines that it is compared with.
#pragma once

#include "analysis/models/machine.h"
#include "profile/profile.h"

// The mean number of working threads on a host, at least 1.
double profile_busy_cores(const struct profile *profile);

// Adds a warning to the profile for each way in which `here`, where it should have been recorded,
// or `there`, which may be NULL, does not fit it.
void machines_check(struct profile *profile, const struct machine *here,
		    const struct machine *there);
