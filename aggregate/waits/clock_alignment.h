// Brings the times of several hosts onto one clock. Their own clocks may be seconds apart.
#pragma once

#include "aggregate/waits/job_logs.h"

// Takes pointers to all events of all logs, with equal IDs together.
void clocks_align(struct job_logs *logs, const GPtrArray *events);
// Once aligned: the same for a time that was in no log.
int64_t clocks_correct(const struct job_logs *logs, int host, int64_t time);
// Once aligned: finds the earliest start.
void clocks_find_origin(struct job_logs *logs);
// Once aligned: gives each timeline its start, and each process the clock for reading its trace.
void clocks_store(struct job_logs *logs);

// How many events, from index `first` on, have the same ID.
static inline guint comm_events_with_id(const GPtrArray *events, guint first)
{
	struct comm_event *const *all = (struct comm_event **)events->pdata;
	guint end = first + 1;
	while (end < events->len && all[end]->id == all[first]->id)
		end++;
	return end - first;
}
