// Whom the calls of passive-target access waited for. They have no partner by number: a lock waits
// for whoever holds it, and many MPIs do nothing until the target next calls MPI.
#pragma once

#include "aggregate/waits/job_logs.h"

struct lock_matching {
	const struct job_logs *logs;
	struct interner threads; // from a world and a rank in it to the first thread with calls
	GPtrArray *releases;     // of the window at hand, by start
};

void lock_matching_init(struct lock_matching *matching, const struct job_logs *logs);
void lock_matching_deinit(struct lock_matching *matching);

void lock_matching_set_window(struct lock_matching *matching, struct comm_event *const *events,
			      guint count);
// For an event of the window that was set last.
struct match lock_match(struct lock_matching *matching, const struct comm_event *own);
