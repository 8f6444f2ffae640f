#include "aggregate/waits/long_waits.h"

enum {
	MOST_LONG_WAITS = 2000,
	MOST_UNSORTED = 16 * MOST_LONG_WAITS, // bounds the memory, with few sorts
	SHORTEST_NS = 100000,                 // shorter waits cannot be seen on a timeline
};

DEFINE_ORDER(by_wait, struct long_wait, -item->wait_s)

static void keep_longest(GArray *long_waits)
{
	g_array_sort(long_waits, by_wait);
	g_array_set_size(long_waits, MIN(long_waits->len, MOST_LONG_WAITS));
}

void record_long_waits(const struct job_logs *logs)
{
	GArray *long_waits = logs->profile->tables[TABLE_LONG_WAITS];
	for (int thread = 0; thread < job_logs_count(logs); thread++) {
		const struct thread_log *log = thread_log_at(logs, thread);
		for (guint i = 0; log->sites && i < log->matched_calls->len; i++) {
			const struct matched_call *call =
				&g_array_index(log->matched_calls, struct matched_call, i);
			const struct stratum *stratum = stratum_at(log, call->own->stratum);
			if (matched_call_wait(call) < SHORTEST_NS)
				continue;
			struct long_wait long_wait = {
				thread,
				call->late->thread,
				stratum->context == NONE ? log_site_at(log, stratum->site)->context
							 : stratum->context,
				call->kind,
				(double)(call->own->start - logs->origin_ns) / 1e9,
				matched_call_wait(call) / 1e9};
			g_array_append_val(long_waits, long_wait);
		}
		if (long_waits->len > MOST_UNSORTED)
			keep_longest(long_waits);
	}
	keep_longest(long_waits);
}
