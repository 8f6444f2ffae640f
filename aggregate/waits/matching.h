// Pairs the communication events that the threads' logs hold at the moment, and so finds when each
// call's partners arrived.
#pragma once

#include "aggregate/waits/job_logs.h"

enum {
	// An ID has one send and one receive, unless tags were reused past the sampler's limit.
	// It is also the most members of a collective whose progress is looked at.
	MOST_COMM_EVENTS_TRIED = 64
};

struct matching {
	struct job_logs *logs;
	GPtrArray *by_id; // all events, with equal IDs together
	struct match *
		*matches; // by thread, then as its communication events; NULL if it is not owned
};

void matching_init(struct matching *matching, struct job_logs *logs);
void matching_deinit(struct matching *matching);
// Fills in the matches. The clocks must be aligned by now.
void matching_run(struct matching *matching);

static inline struct match *match_of(const struct matching *matching,
				     const struct comm_event *event)
{
	const GArray *events = thread_log_at(matching->logs, event->thread)->comm_events;
	return &matching->matches[event->thread][event - (const struct comm_event *)events->data];
}
