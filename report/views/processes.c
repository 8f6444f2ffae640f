#include "report/views/processes.h"

#include "analysis/wording.h"
#include "report/columns.h"

#include <signal.h>

static json_t *rank_or_null(int rank)
{
	return rank == NONE ? json_null() : json_integer(rank);
}

// For a run of the overview's threads.
static void add_times(json_t *record, const struct report *report, const struct thread *times,
		      guint first, guint count)
{
	g_autoptr(json_t) more =
		json_pack("{sf sf sf sf sf sf sf sI}", "wall_s", times->wall_s, "compute_s",
			  times->time_s[TIME_COMPUTE], "mpi_s", times->time_s[TIME_MPI], "user_s",
			  times->user_s, "kernel_s", times->kernel_s, "waiting_s", times->no_cpu_s,
			  "blocked_s", times->blocked_s, "samples", (json_int_t)times->samples);
	json_object_update(record, more);
	json_object_set_new(record, "mpi_wait_s",
			    wait_is_known(times->wait_s, times->unknown_s,
					  times->time_s[TIME_MPI] - times->setup_s)
				    ? json_real(times->wait_s)
				    : json_null());
	json_object_set_new(record, "openmp_s",
			    times->in_teams ? json_real(times->time_s[TIME_OPENMP]) : json_null());
	struct totals totals =
		overview_totals(&report->overview, report->profile, first, count, times->wall_s);
	record_add_totals(record, report->profile, &totals, true);
}

json_t *records_of_ranks(const struct report *report)
{
	json_t *records = json_array();
	for (guint i = 0; i < report->overview.ranks->len; i++) {
		const struct rank_overview *rank =
			&g_array_index(report->overview.ranks, struct rank_overview, i);
		json_t *record = json_pack(
			"{so so si sf}", "rank", rank_or_null(rank->rank), "host",
			json_text(process_at(report->profile, rank->process)->host), "threads",
			rank->working_threads, "peak_bytes", 1024 * (double)rank->peak_kib);
		add_times(record, report, &rank->sums, rank->first_thread, rank->thread_count);
		json_array_append_new(records, record);
	}
	return records;
}

json_t *records_of_threads(const struct report *report)
{
	json_t *records = json_array();
	for (guint i = 0; i < report->overview.threads->len; i++) {
		const struct thread *thread =
			thread_at(report->profile, g_array_index(report->overview.threads, int, i));
		const struct process *process = process_at(report->profile, thread->process);
		json_t *record = json_pack("{so si si si sb so}", "rank",
					   rank_or_null(process->rank), "thread", thread->number,
					   "pid", process->pid, "lives", thread->lives, "working",
					   thread->working, "command", json_text(process->command));
		add_times(record, report, thread, i, 1);
		json_array_append_new(records, record);
	}
	return records;
}

static char *signal_name(int number)
{
	static const char *const names[] = {
		[SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
		[SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
		[SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE",
		[SIGALRM] = "ALRM", [SIGTERM] = "TERM", [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ",
		[SIGSYS] = "SYS"};
	return (size_t)number < G_N_ELEMENTS(names) && names[number]
		       ? g_strconcat("SIG", names[number], NULL)
		       : g_strdup_printf("signal %d", number);
}

static char *describe_ending(const struct process *process)
{
	g_autofree char *signal = signal_name(process->ending_code);
	switch ((enum ending)process->ending) {
	case ENDED_EXIT:
		return g_strdup_printf(
			"exited with status %d%s", process->ending_code,
			process->mpi_state == RAW_MPI_STARTED ? " without MPI_Finalize" : "");
	case ENDED_EXEC:
		return g_strdup("went on to another program");
	case ENDED_SIGNAL:
		return g_strdup_printf("died of %s", signal);
	case ENDED_ABORT:
		return g_strdup_printf("called MPI_Abort with code %d", process->ending_code);
	case ENDED_UNSEEN:
		return g_strdup(process->ending_code == SIGKILL ? "died of SIGKILL"
								: "ended without notice");
	case ENDED_UNKNOWN:
		return g_strdup("left an incomplete file");
	case NOT_ENDED:
		break;
	}
	return g_strdup("still running");
}

// "MPI_Recv (halo.f90:49 <- step.f90:70)"
static char *describe_place(const struct report *report, int context)
{
	if (context == NONE)
		return NULL;
	const struct profile *profile = report->profile;
	const struct function *function = function_at(profile, context_function(profile, context));
	int users = context_in_user_code(profile, context);
	if (!function_kind_is_timed(function->kind) && users != NONE)
		function = function_at(profile, context_frame(profile, users)->function);
	g_autofree char *path = context_call_path(report->profile, context, 3);
	return *path ? g_strdup_printf("%s (%s)", function->name, path) : g_strdup(function->name);
}

// A thread that runs is sampled many times in this long, and this one has slept for half of it.
static bool is_stale(const struct report *report, const struct thread *thread)
{
	return thread->unseen_s > MAX(0.5, 20.0 / MAX(run_of(report->profile)->rate_hz, 1)) &&
	       thread->blocked_s > thread->unseen_s / 2;
}

static json_t *process_record(const struct report *report, const struct process *process,
			      const struct thread *thread)
{
	static const char *const endings[] = {
		[ENDED_EXIT] = "exit",       [ENDED_EXEC] = "exec",     [ENDED_SIGNAL] = "signal",
		[ENDED_ABORT] = "mpi_abort", [ENDED_UNSEEN] = "killed", [ENDED_UNKNOWN] = "unknown",
		[NOT_ENDED] = "running"};
	bool orderly = process->ending == ENDED_EXEC ||
		       (process->ending == ENDED_EXIT && process->mpi_state != RAW_MPI_STARTED) ||
		       process_was_cut_off(process);
	bool has_code = process->ending == ENDED_EXIT || process->ending == ENDED_SIGNAL ||
			process->ending == ENDED_ABORT;
	bool has_place = process->ending > ENDED_EXEC && process->ending != ENDED_UNKNOWN;
	g_autofree char *how = describe_ending(process);
	g_autofree char *place = describe_place(report, has_place ? thread->last_context : NONE);
	return json_pack(
		"{so so si so sb sf ss so ss sb so so so}", "rank", rank_or_null(process->rank),
		"host", json_text(process->host), "pid", process->pid, "command",
		json_text(process->command), "leads", process->is_main, "wall_s", process->wall_s,
		"ending", endings[process->ending], "code",
		has_code ? json_integer(process->ending_code) : json_null(), "how", how, "orderly",
		orderly, "last_seen", json_text(place), "in_call_s",
		place && thread->open_call_s > 0 ? json_real(thread->open_call_s) : json_null(),
		"unseen_s",
		place && is_stale(report, thread) ? json_real(thread->unseen_s) : json_null());
}

json_t *records_of_processes(const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autofree int *telling = overview_telling_threads(&report->overview, profile);
	json_t *records = json_array();
	for (guint i = 0; i < report->overview.threads->len; i++) {
		int id = g_array_index(report->overview.threads, int, i);
		const struct thread *thread = thread_at(profile, id);
		if (telling[thread->process] == id)
			json_array_append_new(records,
					      process_record(report,
							     process_at(profile, thread->process),
							     thread));
	}
	return records;
}
