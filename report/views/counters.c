#include "report/views/counters.h"

#include "report/columns.h"
#include "report/summary.h"
#include "report/text.h"

static json_t *counters_record(const struct profile *profile, const struct rank_overview *rank,
			       struct totals totals)
{
	const struct thread *sums = &rank->sums;
	double cycles = totals_cycles(&totals, profile),
	       seconds = cycles_are_estimated(profile) ? totals.rate_inputs.seconds : sums->user_s;
	json_t *record =
		json_pack("{so sf sf sf so sf}", "rank",
			  rank->rank == NONE ? json_null() : json_integer(rank->rank), "wall_s",
			  sums->wall_s, "user_s", sums->user_s, "kernel_s", sums->kernel_s, "cpus",
			  json_measured((sums->user_s + sums->kernel_s) / sums->wall_s),
			  "peak_bytes", 1024 * (double)rank->peak_kib);
	record_add_totals(record, profile, &totals, true);
	json_object_set_new(record, "ghz", json_measured(cycles / seconds / 1e9));
	json_object_set_new(record, "cache_miss_pct",
			    json_measured(totals_percent(&totals, profile, "cache-misses",
							 "cache-references")));
	json_object_set_new(
		record, "branch_miss_pct",
		json_measured(totals_percent(&totals, profile, "branch-misses", "branches")));
	json_object_set_new(record, "counted_pct",
			    json_measured(100 * totals.running_s / totals.enabled_s));
	return record;
}

json_t *records_of_counters(const struct report *report)
{
	const struct overview *overview = &report->overview;
	json_t *records = json_array();
	json_array_append_new(records, counters_record(report->profile, &overview->job,
						       overview_totals(overview, report->profile, 0,
								       overview->threads->len,
								       overview->job.sums.wall_s)));
	for (guint i = 0; i < overview->ranks->len; i++) {
		const struct rank_overview *rank =
			&g_array_index(overview->ranks, struct rank_overview, i);
		if (rank->rank != NONE)
			json_array_append_new(
				records, counters_record(report->profile, rank,
							 overview_totals(overview, report->profile,
									 rank->first_thread,
									 rank->thread_count,
									 rank->sums.wall_s)));
	}
	return records;
}

static void print_total(FILE *out, const struct profile *profile, const json_t *job,
			struct column column)
{
	g_autofree char *value = column_cell(&column, job), *name = text_printable(column.heading);
	bool is_cycles = g_str_equal(column.key, "cycles") || g_str_equal(column.key, "ipc");
	g_autofree char *marked =
		g_strconcat(is_cycles && cycles_are_estimated(profile) ? "~" : "", value, NULL);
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

void counters_print(FILE *out, const struct report *report, const json_t *records, int top)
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
	static const struct column by_rank[] = {
		{"Wall", "wall_s", format_seconds, ALWAYS},
		{"User", "user_s", format_seconds, ALWAYS},
		{"Kernel", "kernel_s", format_seconds, ALWAYS},
		{"Memory", "peak_bytes", format_bytes, ALWAYS},
		{"Cycles", "cycles", format_count, WITH_CYCLES},
		{"Instructions", "instructions", format_count, WITH_CYCLES},
		{0}};
	g_autoptr(json_t) ranks = json_array();
	const json_t *job = NULL;
	for (size_t i = 0; i < json_array_size(records); i++)
		if (!record_has(json_array_get(records, i), "rank"))
			job = json_array_get(records, i);
		else if (json_array_size(ranks) < (size_t)top)
			json_array_append(ranks, json_array_get(records, i));
	for (size_t i = 0; i < G_N_ELEMENTS(job_columns); i++)
		print_total(out, report->profile, job, job_columns[i]);
	g_autoptr(GArray) events = event_columns(report->profile, true);
	for (guint i = 0; i < events->len; i++)
		if (g_array_index(events, struct column, i).shown == IN_EVENTS)
			print_total(out, report->profile, job,
				    g_array_index(events, struct column, i));
	if (report->overview.rank_count > 1) {
		fputc('\n', out);
		table_print(out, report,
			    &(struct layout){by_rank, "Rank", rank_label, EXACT_COUNTS}, ranks);
	}
	fputc('\n', out);
	summary_print_sources(out, report->profile);
}
