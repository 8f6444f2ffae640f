// Several profiles side by side, in units that are the same in the source
// (docs/internals/comparing.md). Strings belong to the profiles or the comparison, and are the
// user's own bytes.
#pragma once

#include "analysis/overview.h"

static const double FEWEST_FLOPS = 1e6; // to compare: any program's start-up does some

struct compared_run {
	const char *name;
	const struct profile *profile;
	const struct overview *overview;
	int side;
	double wall_s;
};

// One unit in one run, or its mean over a side's. Counts that are not known are NAN.
struct unit_cost {
	double seconds, samples; // no samples for timed calls, whose time is exact
	double instructions, cycles, flops, vector_flops;
	double mix_flops, mix_vector_flops,
		mix_bits;                       // from counts or samples: only their ratios hold
	double inlined_s, inlined_instructions; // the part in other functions' code
	double wait_s;
	double caused_s; // the waiting that it caused, less its own waiting of known cause
};

// For arithmetic on all fields at once.
union cost_fields {
	struct unit_cost cost;
	double of[sizeof(struct unit_cost) / sizeof(double)];
};

enum unit_kind {
	UNIT_FUNCTION,
	UNIT_LOOP,
	UNIT_MPI_SITE,
	UNIT_FILE,
	UNIT_KINDS
};

enum change_cause {
	CAUSE_NONE,
	CAUSE_INSTRUCTIONS,
	CAUSE_IPC,
	CAUSE_INLINING
};

// From the first side to the second.
struct change {
	double seconds, error_s;                // with its standard error
	double from_instructions_s, from_ipc_s; // they add up to `seconds`; NAN without counts
	bool is_significant;
	enum change_cause cause;
};

struct unit {
	enum unit_kind kind;
	enum function_kind function_kind;
	const char *name;   // a function, an MPI call or a file
	const char *caller; // of an MPI site
	const char *file;   // as in the last run that has it, or NULL
	int line, end_line;
	const char *folded_into; // where no debug information tells its inlined code apart
	struct unit_cost *costs; // by run
	struct change change;
	double loss_pct; // at the last size, by which a scaling study lists it
};

struct comparison {
	GArray *runs; // struct compared_run, by side
	int sides;
	bool is_scaling; // its sides are sizes of one build
	double limit;    // a change by this share of A's time matters to the user; or NAN
	GPtrArray *units[UNIT_KINDS];
	struct unit whole;   // the sum of the functions, with the wall time as its seconds
	GPtrArray *warnings; // sentences
	GStringChunk *strings;
	struct identities *identities;
};

static inline struct compared_run *comparison_run(const struct comparison *comparison, guint index)
{
	return &g_array_index(comparison->runs, struct compared_run, index);
}

const struct compared_run *comparison_first_run(const struct comparison *comparison, int side);
int comparison_run_count(const struct comparison *comparison, int side);
struct unit_cost unit_mean(const struct comparison *comparison, const struct unit *unit, int side);
static inline struct unit_cost whole_on(const struct comparison *comparison, int side)
{
	return unit_mean(comparison, &comparison->whole, side);
}
// NAN where it would rest on too few samples.
double unit_ipc(const struct comparison *comparison, const struct unit *unit, int side);
double unit_gflops(const struct comparison *comparison, const struct unit *unit, int side);
// Whether most of it is in other functions' code.
bool unit_is_inlined(const struct comparison *comparison, const struct unit *unit, int side);
// Whether anything at all changed by more than noise.
bool comparison_is_significant(const struct comparison *comparison);
