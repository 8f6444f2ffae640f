// How each row's time is spread over the ranks: the least, the most and who has that.
#pragma once

#include "analysis/summaries/attribution.h"
#include "base/subtotals.h"
#include "base/sums.h"

struct spreads {
	struct profile *profile;
	// The rows that a slot's own time goes to, then those of its total.
	int *rows;
	struct feed {
		guint own, total;
	} * feeds; // by slot, and one more
	struct spread *by_row;
	int ranks;
	// Of the rank at hand.
	struct sums own, of_rows;
	struct subtotals totals;
};

void spreads_init(struct spreads *spreads, struct profile *profile,
		  const struct attribution *attribution);
// Fills in the rows.
void spreads_finish(struct spreads *spreads);

static inline void spreads_add(struct spreads *spreads, int slot, double ns)
{
	sums_add(&spreads->own, slot, ns);
}

// What was added since the last call is this rank's, which may be NONE.
void spreads_close_rank(struct spreads *spreads, int rank);
