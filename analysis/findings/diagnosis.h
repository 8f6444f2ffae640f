// What holds a piece of code back, as far as its counts tell (docs/findings.md).
#pragma once

#include "analysis/findings/build.h"
#include "analysis/rates.h"

// What a loop, or the rest of a function, did itself. What is not known is NAN.
struct figures {
	double seconds, samples, cycles, instructions;
	double flops, vector_flops, vector_operations, plain_flops; // the last: double or single
	double divides, bytes;                                      // square roots included
	double trips;
};

enum ailment {
	HEALTHY,
	SCALAR,
	SCALAR_SHORT_LOOP,
	DIVIDES,
	CHAIN,
	MEMORY,
	MEMORY_OR_CHAIN,
	STALLS, // of no known cause
	AILMENTS,
};

// Returns false if the row has too few samples, or no counts.
bool figures_of_row(struct figures *figures, const struct profile *profile, const struct row *row);
void figures_subtract(struct figures *whole, const struct figures *part);

enum ailment diagnose(const struct figures *figures);
// The share of the time that a cure could win back.
double ailment_gain(enum ailment ailment, const struct figures *figures, const struct build *build);
