// How long code that computes would take on another machine (docs/internals/prediction.md).
#pragma once

#include "analysis/models/estimate.h"
#include "analysis/models/machine.h"

struct move {
	const struct machine *here, *there;
	double busy; // cores of a host
};

// Of code whose speed the clock sets: its time there over its time here.
double move_clock_ratio(const struct move *move);
// `work` is NULL if it was not counted.
struct estimate compute_estimate(const struct move *move, double seconds, const struct work *work);
