// The time of each rank and of each thread, by what ran and by the threads' state.
#include "report/views/view.h"

// For a run of the overview's threads. Kinds of time after MPI come late, to keep CSV's order.
static void add_times(json_t *record, const struct report *report, const struct thread *times,
		      guint first, guint count)
{
	bool has_wait = wait_is_known(times->wait_s, times->unknown_s,
				      times->time_s[TIME_MPI] - times->setup_s);
	json_object_set_new(record, "wall_s", json_real(times->wall_s));
	record_add_kinds(record, times, times->time_s, 0, TIME_MPI + 1);
	record_extend(record,
		      json_pack("{sf sf sf sf sI so}", "user_s", times->user_s, "kernel_s",
				times->kernel_s, "waiting_s", times->no_cpu_s, "blocked_s",
				times->blocked_s, "samples", (json_int_t)times->samples,
				"mpi_wait_s", has_wait ? json_real(times->wait_s) : json_null()));
	record_add_kinds(record, times, times->time_s, TIME_MPI + 1, TIME_KINDS);
	struct totals totals =
		overview_totals(&report->overview, report->profile, first, count, times->wall_s);
	record_add_totals(record, report->profile, &totals, true);
}

static json_t *records_of_ranks(const struct report *report)
{
	json_t *records = json_array();
	for (guint i = 0; i < report->overview.ranks->len; i++) {
		const struct rank_overview *rank =
			&g_array_index(report->overview.ranks, struct rank_overview, i);
		json_t *record = json_pack(
			"{so so si sf}", "rank", json_number_or_none(rank->rank), "host",
			json_text(process_at(report->profile, rank->process)->host), "threads",
			rank->working_threads, "peak_bytes", 1024 * (double)rank->peak_kib);
		add_times(record, report, &rank->sums, rank->first_thread, rank->thread_count);
		json_array_append_new(records, record);
	}
	return records;
}

static json_t *records_of_threads(const struct report *report)
{
	json_t *records = json_array();
	for (guint i = 0; i < report->overview.threads->len; i++) {
		const struct thread *thread =
			thread_at(report->profile, g_array_index(report->overview.threads, int, i));
		const struct process *process = process_at(report->profile, thread->process);
		json_t *record = json_pack(
			"{so si si si sb so}", "rank", json_number_or_none(process->rank), "thread",
			thread->number, "pid", process->pid, "lives", thread->lives, "working",
			thread->working, "command", json_text(process->command));
		add_times(record, report, thread, i, 1);
		json_array_append_new(records, record);
	}
	return records;
}

static struct label rank_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "host")),
			      record_has(record, "rank") ? NULL : g_strdup("(no rank)")};
}

static struct label thread_label(const json_t *record)
{
	double lives = record_number(record, "lives");
	return (struct label){.name = record_program(record),
			      lives > 1
				      ? g_strdup_printf("(%.0f in turn)", lives)
				      : g_strdup(record_has(record, "working") ? NULL : "(idle)")};
}

#define TIME_COLUMNS                                                                               \
	COL(wall_s), COLS(EACH_KIND), COL(user_s), COL(kernel_s), COL(waiting_s), COL(blocked_s)

const struct table_view ranks_view = {
	"ranks",
	.default_top = 64,
	.make_records = records_of_ranks,
	.layout = {COLUMNS(COL(rank), COL(threads), TIME_COLUMNS, COL(peak_bytes)), "Host",
		   rank_label, ROUNDED_COUNTS},
	.when_empty = "No ranks.",
	.page_columns = COLUMNS(COL(rank), {"Host", "host", format_word, ALWAYS}, COL(threads),
				COL(wall_s), COLS(EACH_KIND), COL(mpi_wait_s), COL(waiting_s),
				COLS(EACH_RATE), COL(peak_bytes))};

const struct table_view threads_view = {
	"threads", .default_top = 64, .make_records = records_of_threads,
	.layout = {COLUMNS(COL(rank), {"Thread", "thread", format_number, ALWAYS}, TIME_COLUMNS),
		   "Program", thread_label, ROUNDED_COUNTS},
	.when_empty = "No threads."};
