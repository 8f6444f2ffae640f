// What bounds a loop, and what keeps it scalar (docs/internals/loops.md).
#pragma once

#include "analysis/build.h"
#include "analysis/rates.h"

enum bound {
	BOUND_UNDECIDED,
	BOUND_BANDWIDTH,
	BOUND_STRIDE,
	BOUND_INDIRECT,
	BOUND_SHARING,
	BOUND_CHAIN,
	BOUND_DIVIDER,
	BOUND_CORE,
	BOUNDS,
};

// The first that applies.
enum obstacle {
	OBSTACLE_NONE, // or none that the code shows
	OBSTACLE_CHECKS,
	OBSTACLE_CALL,
	OBSTACLE_RECURRENCE,
	OBSTACLE_INDIRECT,
	OBSTACLE_STRIDE,
	OBSTACLE_FEW_TRIPS,
	OBSTACLE_ERRNO,
	OBSTACLE_BRANCH,
	OBSTACLE_SUM,
	OBSTACLE_FLAGS,
	OBSTACLES,
};

// For JSON; NULL for the first.
extern const char *const bound_names[BOUNDS], *const obstacle_names[OBSTACLES];

struct diagnosis {
	const struct row *row;
	struct totals totals;
	struct build build;
	const struct body *body;             // NULL if it has none
	const struct array_access *accesses; // the body's
	int access_count;
	enum bound bound;
	const struct array_access *culprit; // for a bound of memory, the costliest
	double share_above_core; // of its time: what it would not take if only the core bounded it
	bool may_wait_for_memory;
	bool is_scalar, has_checks;
	enum obstacle
		obstacle;   // also of vector code, for which it stands in the way of wider vectors
	double trip_cycles; // measured, or NAN
};

// For a row of VIEW_LOOPS. A function's row has no body.
struct diagnosis diagnosis_of(const struct profile *profile, const struct row *loop);
