// Weighs each location's mix of instructions by its samples (docs/internals/loops.md).
#pragma once

#include "analysis/summaries/attribution.h"

// `measures` are the threads' own sums by slot, then metric.
void sampled_work_summarize(struct profile *profile, const GArray *threads,
			    const struct attribution *attribution, const struct measure *measures);
