// Measures a whole machine: one core, then all of them, then MPI.
#pragma once

#include "analysis/models/machine.h"
#include "machine/ranks.h"

struct survey {
	struct machine machine;
	double lost_pct; // of rank 0's core to other programs, in the worst stage
};

// Every rank calls it, and rank 0 gets the results, or the error.
bool survey_take(struct survey *survey, const struct ranks *ranks, bool quick, GError **error);
