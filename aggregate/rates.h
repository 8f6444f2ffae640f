// Counts and the rates derived from them. What was not measured, or rests on too few samples, is
// NAN.
#pragma once

#include "aggregate/profile.h"

// The amounts of a row or a set of threads, by metric from METRIC_FIRST_EVENT.
struct tally {
	struct tally_entry {
		double amount, samples;
	} time, events[MOST_METRICS];
	bool is_exact;               // from the counters' own totals, so that samples do not matter
	double enabled_s, running_s; // of those
};

// Adds the row's own amounts, or with `total` those of its callees too.
void tally_add_row(struct tally *tally, const struct profile *profile, const struct row *row,
		   bool total);
void tally_add_count(struct tally *tally, const struct profile *profile, const struct count *count);

// NONE unless it was measured.
int metric_with_role(const struct profile *profile, enum metric_role role);

double tally_count(const struct tally *tally, const struct profile *profile, int metric);
double tally_ipc(const struct tally *tally, const struct profile *profile);
double tally_gflops(const struct tally *tally, const struct profile *profile);
double tally_vector_percent(const struct tally *tally, const struct profile *profile);
// 100 x one requested event over another, by their names.
double tally_percent(const struct tally *tally, const struct profile *profile, const char *part,
		     const char *whole);
