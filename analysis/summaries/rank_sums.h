// Adds up the threads' values, rank by rank: the job's sum for each slot, and how each row's time
// is spread over the ranks. Sums of different ranks can be joined in any order, with one result.
#pragma once

#include "analysis/summaries/attribution.h"

// All that the sums need of an attribution.
struct sum_plan {
	int metrics, rows;
	GArray *slot_of, *parents; // as there
	// By slot, and one more: where in `fed_rows` those begin that its own time goes to, and
	// those of its total.
	GArray *feeds, *fed_rows;
};

void sum_plan_init(struct sum_plan *plan, const struct profile *profile,
		   const struct attribution *attribution);
void sum_plan_deinit(struct sum_plan *plan);

struct rank_sums {
	GArray *by_slot; // then by metric
	GArray *by_row;
	int ranks;
};

void rank_sums_init(struct rank_sums *sums, const struct sum_plan *plan);
void rank_sums_deinit(struct rank_sums *sums);
// The threads are in the order of their ranks. No other call may have threads of the same ranks.
void rank_sums_add(struct rank_sums *sums, const struct sum_plan *plan,
		   const struct profile *profile, const GArray *threads);
void rank_sums_join(struct rank_sums *sums, const struct rank_sums *more);

// Gives the rows their spreads. Returns the own measures by slot, then metric, with an empty slot
// after the last.
struct measure *rank_sums_finish(const struct rank_sums *sums, struct profile *profile);
