#include "aggregate/waits/job_logs.h"

#include <math.h>

void job_logs_init(struct job_logs *logs, struct profile *profile, const struct team *team)
{
	*logs = (struct job_logs){profile, team,
				  g_array_new(FALSE, TRUE, sizeof(struct thread_log)),
				  .hosts = g_array_new(FALSE, TRUE, sizeof(struct raw_clock))};
}

void job_logs_deinit(struct job_logs *logs)
{
	for_each (struct thread_log, log, logs->thread_logs)
		thread_log_deinit(log);
	g_array_unref(logs->thread_logs);
	g_array_unref(logs->hosts);
	interner_deinit(&logs->host_numbers);
	g_free(logs->corrections);
}

// All processes of a host go by one clock, so that their ticks stay exactly comparable.
static int host_number(struct job_logs *logs, const struct raw_process *process)
{
	const char *host = profile_intern(logs->profile, process->host);
	int *number = INTERNED(&logs->host_numbers, (intptr_t)host);
	if (*number == NONE)
		*number = (int)g_array_append_val(logs->hosts, process->clock)->len - 1;
	struct raw_clock *clock = &g_array_index(logs->hosts, struct raw_clock, *number);
	if (clock->ns_per_tick == 0) // the host's first file was cut before its clock
		*clock = process->clock;
	return *number;
}

static int64_t time_of(int64_t ticks, const void *data)
{
	const struct raw_clock *clock = data;
	double ns = (double)(ticks - (int64_t)clock->ticks) * clock->ns_per_tick;
	return (int64_t)clock->since_1970_ns + llround(CLAMP(ns, -0x1p58, 0x1p58));
}

int64_t job_logs_time(const struct job_logs *logs, int host, int64_t ticks)
{
	return time_of(ticks, &g_array_index(logs->hosts, struct raw_clock, host));
}

void job_logs_add_thread(struct job_logs *logs, const struct raw_process *process,
			 struct thread_log *taken)
{
	job_logs_add_on_host(logs, host_number(logs, process), taken);
}

void job_logs_add_on_host(struct job_logs *logs, int host, struct thread_log *taken)
{
	int thread = (int)g_array_append_vals(logs->thread_logs, taken, 1)->len - 1;
	*taken = (struct thread_log){0};
	struct thread_log *log = thread_log_at(logs, thread);
	log->host = host;
	const struct raw_clock *clock = &g_array_index(logs->hosts, struct raw_clock, log->host);
	thread_log_convert_times(log, time_of, clock);
	log->marks[0] = (int64_t)clock->since_1970_ns;
	log->marks[1] = log->marks[0] + MARK_DISTANCE_NS;
	for (guint i = 0; log->sites && i < log->comm_events->len; i++)
		g_array_index(log->comm_events, struct comm_event, i).thread = thread;
	if (log->sites)
		logs->highest_threshold = MAX(logs->highest_threshold, log->threshold);
}
