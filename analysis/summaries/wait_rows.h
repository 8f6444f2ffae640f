// Sums the selected threads' MPI values into the tables that reports read.
#pragma once

#include "analysis/summaries/attribution.h"

// Replaces the waits, call buckets and traffic, and sets the rows' waiting time. `row_ids` maps the
// attribution's rows to those that were kept.
void mpi_summarize(struct profile *profile, const GArray *threads,
		   const struct attribution *attribution, const int *row_ids);
