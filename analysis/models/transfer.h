// How long the MPI calls of each site would take on another machine, apart from their waiting
// (docs/internals/prediction.md).
#pragma once

#include "analysis/models/compute.h"
#include "profile/profile.h"

struct transfer {
	double here_s; // the site's time less its waiting
	struct estimate there;
	bool is_modelled; // or left as it is
};

// One for each row of the profile; those of MPI sites are filled in. The caller frees the array.
struct transfer *transfers_estimate(const struct profile *profile, const struct move *move);
