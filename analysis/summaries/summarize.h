// Computes the rows of every view from the threads' values.
#pragma once

#include "analysis/selection.h"

struct rank_sums;
struct sum_plan;

// Replaces the profile's rows by those of the selected threads, whose values must be loaded.
void summarize(struct profile *profile, const struct selection *selection);
// The same, with something else that does as rank_sums_add does.
typedef void rank_adder(void *data, struct rank_sums *sums, const struct sum_plan *plan,
			const GArray *threads);
void summarize_with(struct profile *profile, const struct selection *selection, rank_adder *add,
		    void *data);

// The rows of one view, costliest first, as pointers into the profile.
GPtrArray *rows_of_view(const struct profile *profile, enum view view);
