// What holds a piece of code back, as far as its counts tell (docs/findings.md).
#pragma once

#include "analysis/build.h"
#include "analysis/rates.h"

// What a loop, or the rest of a function, did itself. What is not known is NAN.
struct metrics {
	double seconds, samples, cycles, instructions;
	double flops, vector_flops, vector_operations;
	double plain_flops; // in double or single precision
	double divides;     // square roots included
	double bytes, trips;
};

enum bottleneck {
	HEALTHY,
	SCALAR,
	SCALAR_SHORT_LOOP,
	DIVIDES,
	CHAIN,
	MEMORY,
	MEMORY_OR_CHAIN,
	STALLS, // of no known cause
	BOTTLENECKS,
};

// Returns false if the row has too few samples, or no counts.
bool metrics_of_row(struct metrics *metrics, const struct profile *profile, const struct row *row);
void metrics_subtract(struct metrics *whole, const struct metrics *part);

// The largest gain that is claimed: the narrowest vectors hold two numbers.
static const double HALVED = 0.5;

enum bottleneck diagnose(const struct metrics *metrics);
// The share of the time that a cure could win back.
double bottleneck_gain(enum bottleneck bottleneck, const struct metrics *metrics,
		       const struct build *build);
