#include "aggregate/waits/job_logs.h"

#include "aggregate/processes/worlds.h"
#include "aggregate/waits/causes.h"
#include "aggregate/waits/estimates.h"
#include "aggregate/waits/long_waits.h"
#include "aggregate/waits/matching.h"
#include "profile/mpi_values.h"

#include <math.h>

static const int64_t MINUTE_NS = 60000000000;

void job_logs_init(struct job_logs *job_logs, struct profile *profile)
{
	*job_logs = (struct job_logs){profile, g_array_new(FALSE, TRUE, sizeof(struct thread_log)),
				      g_array_new(FALSE, TRUE, sizeof(struct raw_clock)),
				      g_hash_table_new(NULL, NULL), .origin_ns = INT64_MAX};
}

void job_logs_deinit(struct job_logs *job_logs)
{
	for (guint id = 0; id < job_logs->thread_logs->len; id++)
		thread_log_deinit(thread_log_at(job_logs, (int)id));
	g_array_unref(job_logs->thread_logs);
	g_array_unref(job_logs->hosts);
	g_hash_table_unref(job_logs->host_numbers);
}

// All processes of a host go by one's clock, so that their ticks stay exactly comparable.
static int host_number(struct job_logs *job_logs, const struct raw_process *process)
{
	const char *host = profile_intern(job_logs->profile, process->host);
	int number = GPOINTER_TO_INT(g_hash_table_lookup(job_logs->host_numbers, host));
	if (!number) {
		number = (int)g_array_append_val(job_logs->hosts, process->clock)->len;
		g_hash_table_insert(job_logs->host_numbers, (void *)host, GINT_TO_POINTER(number));
	}
	struct raw_clock *clock = &g_array_index(job_logs->hosts, struct raw_clock, number - 1);
	if (clock->ns_per_tick == 0) // the host's first file was cut before its clock
		*clock = process->clock;
	return number - 1;
}

// 0 stays 0, for what is not known.
static void turn_into_time(int64_t *ticks, const struct raw_clock *clock)
{
	double ns = (double)(*ticks - (int64_t)clock->ticks) * clock->ns_per_tick;
	if (*ticks)
		*ticks = (int64_t)clock->since_1970_ns + llround(CLAMP(ns, -0x1p58, 0x1p58));
}

static void enter_comm_events(GArray *comm_events, int thread, const struct raw_clock *clock)
{
	for (guint i = 0; comm_events && i < comm_events->len; i++) {
		struct comm_event *comm_event = &g_array_index(comm_events, struct comm_event, i);
		comm_event->thread = thread;
		turn_into_time(&comm_event->since, clock);
		turn_into_time(&comm_event->posted, clock);
		turn_into_time(&comm_event->start, clock);
		turn_into_time(&comm_event->end, clock);
	}
}

void job_logs_add_thread(struct job_logs *job_logs, const struct raw_process *process,
			 struct thread_log *taken)
{
	int thread = (int)g_array_append_vals(job_logs->thread_logs, taken, 1)->len - 1;
	*taken = (struct thread_log){0};
	struct thread_log *thread_log = thread_log_at(job_logs, thread);
	thread_log->host = host_number(job_logs, process);
	const struct raw_clock *clock =
		&g_array_index(job_logs->hosts, struct raw_clock, thread_log->host);
	turn_into_time(&thread_log->start, clock);
	thread_log->marks[0] = (int64_t)clock->since_1970_ns;
	thread_log->marks[1] = thread_log->marks[0] + MINUTE_NS;
	enter_comm_events(thread_log->comm_events, thread, clock);
	enter_comm_events(thread_log->traced, thread, clock);
	for (guint i = 0; thread_log->intervals && i < thread_log->intervals->len; i++) {
		turn_into_time(&g_array_index(thread_log->intervals, struct interval, i).start,
			       clock);
		turn_into_time(&g_array_index(thread_log->intervals, struct interval, i).end,
			       clock);
	}
}

static void place_timelines(struct job_logs *job_logs)
{
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++)
		if (thread_log_at(job_logs, id)->start)
			job_logs->origin_ns =
				MIN(job_logs->origin_ns, thread_log_at(job_logs, id)->start);
	job_logs->origin_ns = job_logs->origin_ns == INT64_MAX ? 0 : job_logs->origin_ns;
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++)
		if (thread_log_at(job_logs, id)->start)
			thread_at(job_logs->profile, id)->start_s =
				(double)(thread_log_at(job_logs, id)->start - job_logs->origin_ns) /
				1e9;
}

// So that ticks in a trace can be turned into times later on.
static void keep_clocks(const struct job_logs *job_logs)
{
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++) {
		const struct thread_log *thread_log = thread_log_at(job_logs, id);
		if (!thread_log->marks[1])
			continue;
		const struct raw_clock *clock =
			&g_array_index(job_logs->hosts, struct raw_clock, thread_log->host);
		struct process *process =
			process_at(job_logs->profile, thread_at(job_logs->profile, id)->process);
		process->clock_ticks = (int64_t)clock->ticks;
		process->clock_s = (double)(thread_log->marks[0] - job_logs->origin_ns) / 1e9;
		process->tick_s = clock->ns_per_tick / 1e9 *
				  (double)(thread_log->marks[1] - thread_log->marks[0]) /
				  (double)MINUTE_NS;
	}
}

// All or none: the logs are a fair sample, and a trace that lacks the late rank is not.
static void prefer_trace(struct job_logs *job_logs)
{
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++)
		if (thread_log_at(job_logs, id)->sites && !thread_log_at(job_logs, id)->traced)
			return;
	job_logs->is_traced = true;
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++) {
		struct thread_log *thread_log = thread_log_at(job_logs, id);
		if (thread_log->sites) {
			g_array_unref(thread_log->comm_events);
			thread_log->comm_events = g_steal_pointer(&thread_log->traced);
		}
	}
}

static void keep_worlds_apart(struct job_logs *job_logs)
{
	const struct profile *profile = job_logs->profile;
	g_autofree int *ranks_found = g_new0(int, profile_count(profile, TABLE_PROCESSES) + 1);
	for (int id = 0, last_process = NONE; id < (int)job_logs->thread_logs->len; id++) {
		struct thread_log *thread_log = thread_log_at(job_logs, id);
		int process_id = thread_at(profile, id)->process;
		const struct process *process = process_at(profile, process_id);
		thread_log->rank = process->rank;
		if (!thread_log->sites)
			continue;
		ranks_found[process->world] +=
			process_id != last_process && process->mpi_state != RAW_MPI_NONE;
		last_process = process_id;
		for (guint i = 0; process->world && i < thread_log->comm_events->len; i++) {
			struct comm_event *comm_event =
				&g_array_index(thread_log->comm_events, struct comm_event, i);
			comm_event->id = world_id(process->world, comm_event->id);
		}
	}
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++) {
		const struct process *process =
			process_at(profile, thread_at(profile, id)->process);
		thread_log_at(job_logs, id)->lacks_ranks =
			ranks_found[process->world] < process->world_size;
	}
}

void job_logs_finish(struct job_logs *job_logs)
{
	prefer_trace(job_logs);
	keep_worlds_apart(job_logs);
	match_comm_events(job_logs);
	place_timelines(job_logs);
	keep_clocks(job_logs);
	record_long_waits(job_logs);
	for (guint id = 0; id < job_logs->thread_logs->len; id++)
		if (thread_log_at(job_logs, (int)id)->sites)
			estimate_waits(job_logs, thread_log_at(job_logs, (int)id));
	record_waits_with_causes(job_logs);
	for (int id = 0; id < (int)job_logs->thread_logs->len; id++) {
		if (!thread_log_at(job_logs, id)->sites)
			continue;
		thread_values_at(job_logs->profile, id)->mpi = g_byte_array_free_to_bytes(
			g_steal_pointer(&thread_log_at(job_logs, id)->values));
		mpi_values_add_up(job_logs->profile, id);
	}
}
