// From the matches of a call's communication events to what the call waited for.
#pragma once

#include "aggregate/waits/matching.h"

// How many events, from this one on, one call has ended.
static inline guint comm_events_of_call(const GArray *events, guint first)
{
	const struct comm_event *all = (const struct comm_event *)events->data;
	guint end = first + 1;
	while (end < events->len && all[end].end == all[first].end)
		end++;
	return end - first;
}

// Adds the call to its thread's matched calls, and perhaps to the profile's long waits.
void matched_calls_add(const struct matching *matching, const struct comm_event *events,
		       guint count);
// The same for every call. Frees the matches as it goes.
void matched_calls_add_all(const struct matching *matching);
