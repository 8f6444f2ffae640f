// Brings the times of several hosts onto one clock. Their own may be seconds apart.
#pragma once

#include "aggregate/waits/job_logs.h"

// `comm_events` are all of the job's logs's, as pointers, with equal IDs together.
void clocks_align(struct job_logs *job_logs, const GPtrArray *comm_events);

// How many, from the one at `first` on, have its ID.
static inline guint comm_events_with_id(const GPtrArray *comm_events, guint first)
{
	struct comm_event *const *all = (struct comm_event **)comm_events->pdata;
	guint end = first + 1;
	while (end < comm_events->len && all[end]->id == all[first]->id)
		end++;
	return end - first;
}
