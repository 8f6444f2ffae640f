#include "aggregate/waits/waits.h"

#include "aggregate/processes/worlds.h"
#include "aggregate/waits/causes.h"
#include "aggregate/waits/clock_alignment.h"
#include "aggregate/waits/estimates.h"
#include "aggregate/waits/long_waits.h"
#include "aggregate/waits/matched_calls.h"
#include "aggregate/waits/sharing.h"
#include "aggregate/waits/trace_matching.h"
#include "profile/mpi_values.h"

static void keep_worlds_apart(struct job_logs *logs)
{
	const struct profile *profile = logs->profile;
	g_autofree int *ranks_found = g_new0(int, profile_count(profile, TABLE_PROCESSES) + 1);
	for (int id = 0, last_process = NONE; id < job_logs_count(logs); id++) {
		struct thread_log *log = thread_log_at(logs, id);
		int process_id = thread_at(profile, id)->process;
		const struct process *process = process_at(profile, process_id);
		log->rank = process->rank;
		if (!log->comm_events)
			continue;
		ranks_found[process->world] +=
			process_id != last_process && process->mpi_state != RAW_MPI_NONE;
		last_process = process_id;
		if (process->world)
			for_each (struct comm_event, event, log->comm_events)
				event->id = world_id(process->world, event->id);
	}
	for (int id = 0; id < job_logs_count(logs); id++) {
		const struct process *process =
			process_at(profile, thread_at(profile, id)->process);
		thread_log_at(logs, id)->lacks_ranks =
			ranks_found[process->world] < process->world_size;
	}
}

static void match_calls(struct job_logs *logs, const char *profile_directory, guint trace_window)
{
	struct matching matching;
	matching_init(&matching, logs);
	clocks_align(logs, matching.by_id);
	clocks_find_origin(logs);
	if (logs->team->size > 1 || !trace_match(logs, profile_directory, trace_window)) {
		logs->is_whole = !logs->highest_threshold;
		matching_run(&matching);
		matched_calls_add_all(&matching);
	}
	matching_deinit(&matching);
	long_waits_finish(logs);
}

void waits_find(struct job_logs *logs, const char *profile_directory, guint trace_window)
{
	share_comm_events(logs);
	keep_worlds_apart(logs);
	match_calls(logs, profile_directory, trace_window);
	for_each (struct thread_log, log, logs->thread_logs) {
		g_clear_pointer(&log->comm_events, g_array_unref);
		if (log->sites)
			estimate_waits(logs, log);
	}
	record_waits_with_causes(logs);
	if (logs->team->rank)
		return;
	clocks_store(logs);
	long_waits_finish(logs);
	for (int id = 0; id < job_logs_count(logs); id++) {
		struct thread_log *log = thread_log_at(logs, id);
		if (log->values) {
			thread_values_at(logs->profile, id)->mpi =
				blob_finish(g_steal_pointer(&log->values));
			mpi_values_add_up(logs->profile, id);
		}
		thread_log_deinit(log);
	}
}
