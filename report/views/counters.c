// The exact totals of the whole run: for the job, with a null rank, and for each rank.
#include "report/views/view.h"

static json_t *counters_record(const struct report *report, const struct rank_overview *rank)
{
	const struct profile *profile = report->profile;
	const struct thread *sums = &rank->sums;
	struct totals totals = overview_totals(&report->overview, profile, rank->first_thread,
					       rank->thread_count, sums->wall_s);
	json_t *record =
		json_pack("{so sf sf sf so sf}", "rank", json_number_or_none(rank->rank), "wall_s",
			  sums->wall_s, "user_s", sums->user_s, "kernel_s", sums->kernel_s, "cpus",
			  json_measured((sums->user_s + sums->kernel_s) / sums->wall_s),
			  "peak_bytes", 1024 * (double)rank->peak_kib);
	record_add_totals(record, profile, &totals, true);
	record_extend(record,
		      json_pack("{so so so so}", "ghz",
				json_measured(totals_ghz(&totals, profile, sums->user_s)),
				"cache_miss_pct",
				json_measured(totals_percent(&totals, profile, "cache-misses",
							     "cache-references")),
				"branch_miss_pct",
				json_measured(totals_percent(&totals, profile, "branch-misses",
							     "branches")),
				"counted_pct",
				json_measured(100 * totals.running_s / totals.enabled_s)));
	return record;
}

static json_t *records_of_counters(const struct report *report)
{
	const struct overview *overview = &report->overview;
	json_t *records = json_pack("[o]", counters_record(report, &overview->job));
	for (guint i = 0; i < overview->ranks->len; i++) {
		const struct rank_overview *rank =
			&g_array_index(overview->ranks, struct rank_overview, i);
		if (rank->rank != NONE)
			json_array_append_new(records, counters_record(report, rank));
	}
	return records;
}

static void print_total(FILE *out, const struct profile *profile, const json_t *job,
			struct column column)
{
	g_autofree char *value = column_cell(&column, job), *name = text_printable(column.heading);
	g_autofree char *marked = g_strconcat(
		column.shown != IN_EVENTS && column_is_estimated(column.key, profile) ? "~" : "",
		value, NULL);
	const char *remark =
		!g_str_equal(column.key, "ipc") ? ""
		: record_has(job, "covered") && run_of(profile)->counting != COUNTED_OTHER_WORK
			? ", outside MPI and OpenMP runtimes"
			: ", spinning in MPI included";
	if (column.shown == IN_EVENTS || record_has(job, column.key))
		fprintf(out, "%22s  %s%s\n", marked, name, remark);
}

static struct label rank_label(const json_t *record)
{
	return (struct label){.name = g_strdup_printf("%.0f", record_number(record, "rank"))};
}

static void counters_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	static const struct column job_columns[] = {
		{"seconds of wall time", "wall_s", format_seconds, ALWAYS},
		{"seconds in user mode", "user_s", format_seconds, ALWAYS},
		{"seconds in the kernel", "kernel_s", format_seconds, ALWAYS},
		{"CPUs busy", "cpus", format_rate, ALWAYS},
		{"peak memory, summed over the ranks", "peak_bytes", format_bytes, ALWAYS},
		{"cycles", "cycles", format_count, ALWAYS},
		{"GHz", "ghz", format_rate, ALWAYS},
		{"instructions", "instructions", format_count, ALWAYS},
		{"instructions a cycle", "ipc", format_rate, ALWAYS},
		{"flops", "flops", format_count, ALWAYS},
		{"Gflop/s of wall time", "gflops", format_rate, ALWAYS},
		{"of the flops in vector instructions", "vector_pct", format_percent, ALWAYS},
		{"bits in those vectors, on average", "vector_bits", format_number, ALWAYS},
		{"flops in double precision", "double_flops", format_count, ALWAYS},
		{"flops in single precision", "single_flops", format_count, ALWAYS},
		{"divides", "divides", format_count, ALWAYS},
		{"square roots", "square_roots", format_count, ALWAYS},
		{"bytes loaded", "loaded_bytes", format_count, ALWAYS},
		{"bytes stored", "stored_bytes", format_count, ALWAYS},
		{"flops a byte", "flops_per_byte", format_rate, ALWAYS},
		{"of cache references missed", "cache_miss_pct", format_percent, ALWAYS},
		{"of branches mispredicted", "branch_miss_pct", format_percent, ALWAYS},
	};
	g_autoptr(json_t) ranks = json_array();
	const json_t *job = NULL;
	for (size_t i = 0; i < json_array_size(records); i++)
		if (!record_has(json_array_get(records, i), "rank"))
			job = json_array_get(records, i);
		else if (json_array_size(ranks) < (size_t)top)
			json_array_append(ranks, json_array_get(records, i));
	for (size_t i = 0; i < G_N_ELEMENTS(job_columns); i++)
		print_total(out, report->profile, job, job_columns[i]);
	g_autoptr(GArray) rates = columns_shown(report, COLUMNS(COLS(EACH_RATE)));
	for (const struct column *column = (struct column *)rates->data; column->key; column++)
		if (column->shown == IN_EVENTS)
			print_total(out, report->profile, job,
				    (struct column){column->heading, column->key, format_count,
						    IN_EVENTS});
	if (report->overview.rank_count > 1) {
		fputc('\n', out);
		table_print(out, report, &counters_view.layout, ranks);
		print_how_many_more(out, json_array_size(records) - 1 - json_array_size(ranks));
	}
	fputc('\n', out);
	paragraphs_print(out, "", notes_on_sources(report->profile));
}

const struct table_view counters_view = {
	"counters", .default_top = 64, .make_records = records_of_counters,
	.layout = {COLUMNS(COL(wall_s), COL(user_s), COL(kernel_s), COL(peak_bytes), COL(cycles),
			   {"Instructions", "instructions", format_count, WITH_CYCLES}),
		   "Rank", rank_label, EXACT_COUNTS},
	.print = counters_print};
