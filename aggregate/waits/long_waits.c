#include "aggregate/waits/long_waits.h"

enum {
	MOST_LONG_WAITS = 2000,
	MOST_UNSORTED = 16 * MOST_LONG_WAITS, // bounds the memory, with few sorts
	SHORTEST_NS = 100000,                 // shorter waits cannot be seen on a timeline
};

DEFINE_ORDER(by_thread, struct long_wait, item->thread)
DEFINE_ORDER_THEN(by_wait, struct long_wait, -item->wait_s, by_thread)

void long_waits_finish(const struct job_logs *logs)
{
	GArray *long_waits = logs->profile->tables[TABLE_LONG_WAITS];
	g_array_sort(long_waits, by_wait);
	g_array_set_size(long_waits, MIN(long_waits->len, MOST_LONG_WAITS));
}

void long_waits_add(const struct job_logs *logs, int thread, const struct matched_call *call)
{
	if (call->wait_ns < SHORTEST_NS)
		return;
	const struct thread_log *log = thread_log_at(logs, thread);
	const struct stratum *stratum = stratum_at(log, call->stratum);
	struct long_wait long_wait = {thread,
				      call->late_thread,
				      stratum->context == NONE
					      ? log_site_at(log, stratum->site)->context
					      : stratum->context,
				      call->kind,
				      (double)(call->start - logs->origin_ns) / 1e9,
				      call->wait_ns / 1e9};
	if (g_array_append_val(logs->profile->tables[TABLE_LONG_WAITS], long_wait)->len >
	    MOST_UNSORTED)
		long_waits_finish(logs);
}
