// How one build scales, and where the time is lost. The comparison's sides are its sizes, smallest
// first.
#pragma once

#include "analysis/diff/comparison.h"

enum scaling {
	SCALING_STRONG, // the same problem at every size
	SCALING_WEAK,   // the same problem for each thread
};

// Working threads, over all ranks.
int overview_workers(const struct overview *overview);

struct scaling_point {
	int workers;
	double wall_s, speedup, efficiency_pct;
};

struct scaling_point scaling_point(const struct comparison *comparison, enum scaling scaling,
				   int side);
// The time that a unit takes at that size beyond what perfect scaling would give it, as a share of
// all threads' time there. Waiting counts for the function that caused it, where that is known.
double scaling_loss_pct(const struct comparison *comparison, enum scaling scaling,
			const struct unit *unit, int side);
// Puts the units with the largest loss at the last size first, and adds warnings.
void scaling_finish(struct comparison *comparison, enum scaling scaling);
