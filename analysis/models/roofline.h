// Places code under a machine's ceilings (docs/machines.md). Counted bytes are those that
// instructions load and store, so the only bandwidth that is sure to bound them is L1's.
#pragma once

#include "analysis/models/machine.h"
#include "analysis/rates.h"

// Rates are of one thread. A headroom is the factor that the code could gain at most, and NAN if
// the code is already above that ceiling.
struct roofline_point {
	double gflops, gb_per_s;
	enum width width;         // that takes most of the time at the ceiling
	enum precision precision; // of most flops
	bool is_bound_by_bytes;
	double ceiling_gflops; // NAN without flops
	double headroom;
	double widest_headroom; // with every flop in the widest vectors
	double memory_headroom; // if every byte came from memory
};

// False for code without counts, enough samples, or anything to be bound by.
bool roofline_place(struct roofline_point *point, const struct totals *totals,
		    const struct profile *profile, const struct machine *machine, double busy);

// A core's own ceilings are those that it has alone, as no code can pass them. It shares the rest.
static inline double roofline_busy_at(enum cache_level level, double busy)
{
	return level == IN_L1 ? 1 : busy;
}
