// Puts counts on the rows, and with them the time that goes with those counts.
#pragma once

#include "analysis/summaries/attribution.h"
#include "analysis/summaries/work_sums.h"

// Sets `work` and `rate_inputs` of the rows that the attribution made.
void work_fill_rows(const struct work_sums *sums, const struct attribution *attribution);
