// Gathers the loops of one routine that have the same fault into one finding.
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/loops/diagnosis.h"

// The gain that is claimed for vectors, the narrowest of which hold two numbers.
static const double HALVED = 0.5;

struct loop_fault {
	double gain;      // the share of the loop's time that a cure could win back; 0 if it has no
			  // fault
	int kind;         // faults of different kinds get different findings
	bool is_of_flags; // the same flags would cure all such faults, in any routine
};

struct slow_loops {
	struct diagnosis main; // of the costliest
	struct totals totals;
	int count;
	int other_routines; // too small for a finding each
	char *place;        // "step (step.c:8-13)", "6 loops of step (step.c:8-13)"
};

// `describe` sets the finding's words.
void slow_loops_find(struct analysis *analysis,
		     struct loop_fault (*judge)(const struct profile *, const struct diagnosis *),
		     void (*describe)(const struct profile *, const struct slow_loops *,
				      struct finding *));

// The verb's ending.
static inline const char *slow_loops_s(const struct slow_loops *loops)
{
	return loops->count > 1 || loops->other_routines ? "" : "s";
}
