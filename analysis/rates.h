// Counts and the rates derived from them. What was not measured, or rests on too few samples, is
// NAN.
#pragma once

#include "profile/profile.h"
#include "profile/work.h"

// With these samples, a ratio is good to about a quarter at worst. The numerator may have fewer,
// or the very routines with a low rate would have none.
enum {
	FEWEST_SAMPLES = 50,
	FEWEST_ABOVE = 20,
	FEWEST_FOR_MIX = 8, // which is the same for all samples of a loop
};

// The amounts of a row or a set of threads, by metric from METRIC_FIRST_EVENT.
struct totals {
	struct totals_entry {
		double amount, samples;
	} time, events[MOST_METRICS];
	bool is_exact;               // from the counters' own totals, so that samples do not matter
	double enabled_s, running_s; // of those
	// From a counted run. Rates come from these where they can.
	struct work work;
	struct rate_inputs rate_inputs;
	struct sampled_work sampled; // for what neither a counter nor a counted run gives
};

// Adds the row's own amounts, or with `total` those of its callees too.
void totals_add_row(struct totals *totals, const struct profile *profile, const struct row *row,
		    bool total);
void totals_add_count(struct totals *totals, const struct profile *profile,
		      const struct count *count);
void totals_add_work(struct totals *totals, GBytes *work, GBytes *rate_inputs);

void totals_add_sampled(struct totals *totals, const struct profile *profile, GBytes *sampled_work);

// Whether the counted run's counts stand for nearly all of the time.
bool totals_is_covered(const struct totals *totals);
// Whether those counts can be divided by the time.
bool totals_has_counted_rates(const struct totals *totals, const struct profile *profile);
// Of the counted run's samples outside MPI calls.
double run_covered_percent(const struct run *run);
// Whether cycles are time x the measured clock rate.
bool cycles_are_estimated(const struct profile *profile);
// Whether the share of flops in vectors, and the flops themselves, are from samples and the code.
bool vectors_are_estimated(const struct profile *profile);
bool flops_are_estimated(const struct profile *profile);
// Whether samples of counted instructions give amounts of work, and not only ratios.
bool work_is_sampled(const struct profile *profile);

// NONE unless it was measured.
int metric_with_role(const struct profile *profile, enum metric_role role);

double totals_count(const struct totals *totals, const struct profile *profile, int metric);
double totals_cycles(const struct totals *totals, const struct profile *profile);
// The clock rate of threads that spent `user_s` in user mode.
double totals_ghz(const struct totals *totals, const struct profile *profile, double user_s);
// The mean, in bits, over the flops that are done in vectors.
double totals_vector_bits(const struct totals *totals);
double totals_flops_per_byte(const struct totals *totals, const struct profile *profile);
double totals_trips(const struct totals *totals);
double totals_ipc(const struct totals *totals, const struct profile *profile);
double totals_gflops(const struct totals *totals, const struct profile *profile);
double totals_vector_percent(const struct totals *totals, const struct profile *profile);
// 100 x one requested event over another, by their names.
double totals_percent(const struct totals *totals, const struct profile *profile, const char *part,
		      const char *whole);
