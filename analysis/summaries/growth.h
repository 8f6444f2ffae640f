// Finds the routines whose cost grows through the run.
#pragma once

#include "analysis/summaries/attribution.h"

// Sets first_part and last_part of their rows. `row_ids` gives each link's row, or NONE.
void growth_summarize(struct profile *profile, const GArray *threads,
		      const struct attribution *attribution, const int *row_ids);
