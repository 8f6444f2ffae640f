// Gathers each thread's waits by call path and kind.
#pragma once

#include "aggregate/waits/delay.h"

// One thread's waits of one kind on one call path. Those in its few long calls are apart from
// the rest, as they mostly have another cause.
struct wait_group {
	int thread, context;
	enum wait_kind kind;
	bool is_sporadic;
	double ns, estimated_ns, between_polls_ns, calls;
	GArray *weighted_calls;
	struct delay delay;
	bool is_on_chain;
	struct cause origin; // once it has been followed; else no rank
};

struct grouping {
	struct job_logs *logs;
	GArray *groups;
	guint *first_group;  // by thread, and one more
	struct interner ids; // of the thread that is being added
};

static inline struct wait_group *group_at(const struct grouping *grouping, guint index)
{
	return &g_array_index(grouping->groups, struct wait_group, index);
}

// Appends to the thread logs' values the time of calls whose waiting is not known.
void grouping_init(struct grouping *grouping, struct job_logs *logs);
void grouping_deinit(struct grouping *grouping);
