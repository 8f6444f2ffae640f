// Finds the ways in which a counted run did other work than the plain one.
#pragma once

#include "aggregate/counted/run.h"

enum difference {
	DIFFERENCE_NONE,
	DIFFERENCE_SMALL, // the counts are not exactly the plain run's
	DIFFERENCE_LARGE, // and give no rates
};

// What the import of the counts has found.
struct counted_totals {
	bool is_whole; // nothing of the counted run was missed
	bool has_other_threads;
	double sampled_s; // outside MPI calls
};

// Leaves a warning for each way, and returns the largest. The profile's rows must have the counts.
enum difference counted_note_differences(const struct counted_run *run,
					 const struct counted_totals *totals,
					 struct profile *plain);
