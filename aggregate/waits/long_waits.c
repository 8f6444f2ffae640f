#include "aggregate/waits/long_waits.h"

enum {
	MOST_LONG_WAITS = 2000,
	SHORTEST_NS = 100000
};

static int by_wait(const void *a, const void *b)
{
	double left = ((const struct long_wait *)a)->wait_s,
	       right = ((const struct long_wait *)b)->wait_s;
	return (left < right) - (left > right);
}

static void keep_longest(GArray *long_waits)
{
	g_array_sort(long_waits, by_wait);
	g_array_set_size(long_waits, MIN(long_waits->len, MOST_LONG_WAITS));
}

void record_long_waits(const struct job_logs *job_logs)
{
	GArray *long_waits = job_logs->profile->tables[TABLE_LONG_WAITS];
	for (int thread = 0; thread < (int)job_logs->thread_logs->len; thread++) {
		const struct thread_log *thread_log = thread_log_at(job_logs, thread);
		for (guint i = 0; thread_log->sites && i < thread_log->matched_calls->len; i++) {
			const struct matched_call *matched_call =
				&g_array_index(thread_log->matched_calls, struct matched_call, i);
			const struct stratum *stratum =
				stratum_at(thread_log, matched_call->own->stratum);
			if (matched_call_wait(matched_call) < SHORTEST_NS)
				continue;
			struct long_wait long_wait = {
				thread,
				matched_call->late->thread,
				stratum->context == NONE
					? log_site_at(thread_log, stratum->site)->context
					: stratum->context,
				matched_call->kind,
				(double)(matched_call->own->start - job_logs->origin_ns) / 1e9,
				matched_call_wait(matched_call) / 1e9};
			g_array_append_val(long_waits, long_wait);
		}
		if (long_waits->len > 16 * MOST_LONG_WAITS)
			keep_longest(long_waits);
	}
	keep_longest(long_waits);
}
