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
	GArray *weighted_calls; // NULL in that of a thread with another owner
	struct delay delay;
	bool is_on_chain;
	struct cause origin; // once it has been followed; else no rank
};

struct grouping {
	struct job_logs *logs;
	GArray *groups; // those of the own threads first
	guint own_count;
	struct group_range {
		guint first, end;
	} * of_thread;
	struct interner ids; // of the thread that is being added
};

static inline struct wait_group *group_at(const struct grouping *grouping, guint index)
{
	return &g_array_index(grouping->groups, struct wait_group, index);
}

#define for_each_group_index(i, grouping, thread)                                                  \
	for (guint i = (grouping)->of_thread[thread].first; i < (grouping)->of_thread[thread].end; \
	     i++)

// Appends to the thread logs' values the time of calls whose waiting is not known.
void grouping_init(struct grouping *grouping, struct job_logs *logs);
void grouping_deinit(struct grouping *grouping);
