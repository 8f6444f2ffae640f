// What a late rank did that a waiting rank did not, and where in the program that was.
#pragma once

#include "aggregate/waits/job_logs.h"
#include "base/subtotals.h"
#include "base/sums.h"

enum side {
	LATE,
	WAITING,
	SIDES
};

enum {
	WAITED = RAW_ACTIVITIES, // the thread was itself waiting in an MPI call
	DELAY_ACTIVITIES
};

struct evidence {
	const struct profile *profile;
	struct sums ns[SIDES][DELAY_ACTIVITIES]; // by context
	// Call paths of the user's functions, inlined ones included, with an MPI call as a leaf.
	GArray *paths;
	int *path_of_context, *path_parents;
	struct subtotals by_path[SIDES]; // of one activity, while a cause is located
	bool *has_several_callers;       // by function
};

void evidence_init(struct evidence *evidence, const struct profile *profile);
void evidence_deinit(struct evidence *evidence);
void evidence_reset(struct evidence *evidence, enum side side);

static inline void evidence_add(struct evidence *evidence, enum side side, int activity,
				int context, double ns)
{
	sums_add(&evidence->ns[side][activity], context, ns);
}

// How much more of the activity the late side has; not below 0.
double evidence_excess(const struct evidence *evidence, int activity);
// The late side's context that has the most of the activity, under a path unless that is NONE.
int evidence_heaviest(const struct evidence *evidence, int activity, int path);
// Sets the cause's context, frame and is_shared.
void evidence_locate(struct evidence *evidence, int activity, struct cause *cause);
// The same for the path on which the late side ran longest beyond the waiting side, if that is over
// `least_ns`. Paths on which it ran for less do not count against that.
void evidence_locate_largest(struct evidence *evidence, double least_ns, struct cause *cause);
// For how long that side ran the function and what it calls.
double evidence_time_under(const struct evidence *evidence, enum side side, int function);
