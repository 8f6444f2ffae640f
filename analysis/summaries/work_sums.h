// The counted run's work beside the plain run's time, for a set of threads.
#pragma once

#include "profile/profile.h"
#include "profile/work.h"

struct work_sums {
	struct profile *profile;
	struct work *by_location, *by_function;
	bool *has_work; // by location
	// Times alone. `seconds` are those of the threads that were counted.
	struct rate_inputs *by_context, *function_times;
	bool *does_work, *is_covered; // by function
	double *most_instructions;    // by function, of any one process
	bool fits_times;              // see work_sharing.h
	int cycles_metric;
	double clock_khz; // for threads with too few samples to have measured their own
};

// The threads' values must be loaded.
void work_sums_init(struct work_sums *sums, struct profile *profile, const GArray *threads);
void work_sums_deinit(struct work_sums *sums);

// Sets `work` and `rate_inputs` of every thread, from the sums of all.
void work_fill_threads(const struct work_sums *sums);

// What a function's time adds to rate inputs: only `work_s`, unless its counts cover it.
struct rate_inputs rate_inputs_of_times(struct rate_inputs times, bool is_covered);
void rate_inputs_add_work(struct rate_inputs *rate_inputs, const struct work *work);
