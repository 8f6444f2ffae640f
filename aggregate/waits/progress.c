#include "aggregate/waits/progress.h"

struct progress progress_of(const struct thread_log *partner, int64_t from, int64_t end)
{
	const struct comm_event *all = (const struct comm_event *)partner->comm_events->data;
	guint low = count_leading(struct comm_event, partner->comm_events, item->start <= end);
	int64_t outside = 0, next_start = end;
	const struct comm_event *next = NULL;
	for (guint tried = 0; next_start > from && tried < MOST_CALLS_TRIED; tried++) {
		int64_t left = low ? MAX(all[low - 1].end, from) : from;
		if (next && ends_promptly(left, next_start, end))
			return (struct progress){next, true};
		outside += MAX(next_start - left, 0);
		next = low ? &all[--low] : NULL;
		next_start = next ? next->start : from;
	}
	return (struct progress){NULL, outside >= LONG_CALL_NS || next_start > from};
}
