// Several profiles side by side, in units that are the same in the source (docs/comparing.md).
// Strings belong to the profiles or the comparison, and are the user's own bytes.
#pragma once

#include "analysis/overview.h"

struct compared_run {
	const char *name;
	const struct profile *profile;
	const struct overview *overview;
	int side;
	double wall_s;
};

// One unit in one run, or its mean over a side's. Counts that are not known are NAN.
struct unit_cost {
	double seconds, samples; // no samples for MPI calls, whose time is exact
	double instructions, cycles, flops, vector_flops;
	double inlined_s, inlined_instructions; // the part in other functions' code
	double wait_s;
	double caused_s; // waiting that it caused, or less the waiting in it whose cause is known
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
	double seconds, error_s;                // the second is one standard error
	double from_instructions_s, from_ipc_s; // they add up to the first; NAN without counts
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
};

struct comparison {
	GArray *runs; // struct compared_run, by side
	int sides;
	bool is_scaling; // its sides are sizes of one build
	GPtrArray *units[UNIT_KINDS];
	struct unit whole;   // the sum of the functions, with the wall time as its seconds
	GPtrArray *warnings; // sentences
	GStringChunk *strings;
	struct identities *identities;
};
typedef struct comparison Comparison;

void comparison_init(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

// Sides count from 0, in order. The profile and the overview must outlive the comparison.
void comparison_add_run(struct comparison *comparison, struct compared_run run);
// Once all runs are in. With two sides it also judges the changes, and puts the largest first;
// otherwise the costliest.
void comparison_finish(struct comparison *comparison);

static inline struct compared_run *comparison_run(const struct comparison *comparison, guint index)
{
	return &g_array_index(comparison->runs, struct compared_run, index);
}

const struct compared_run *comparison_first_run(const struct comparison *comparison, int side);
int comparison_run_count(const struct comparison *comparison, int side);
struct unit_cost unit_mean(const struct comparison *comparison, const struct unit *unit, int side);
// NAN where it would rest on too few samples.
double unit_ipc(const struct comparison *comparison, const struct unit *unit, int side);
double unit_gflops(const struct comparison *comparison, const struct unit *unit, int side);
// Whether most of it is in other functions' code.
bool unit_is_inlined(const struct comparison *comparison, const struct unit *unit, int side);
// Whether anything at all changed by more than noise.
bool comparison_is_significant(const struct comparison *comparison);
