#include "report/summary.h"

#include "analysis/build.h"
#include "analysis/summaries/summarize.h"
#include "base/numbers.h"
#include "report/endings.h"
#include "report/fields.h"
#include "report/text.h"
#include "report/views.h"
#include "report/views/efficiency.h"
#include "report/views/findings.h"
#include "report/views/openmp.h"
#include "report/views/waits.h"

#include <math.h>
#include <string.h>

enum {
	MOST_FINDINGS = 4
};

static void append_size(GString *line, const struct report *report)
{
	const struct overview *overview = &report->overview;
	int ranks = run_of(report->profile)->ranks, hosts = run_of(report->profile)->hosts;
	if (overview->rank_count != ranks)
		g_string_append_printf(line, "%d of ", overview->rank_count);
	g_string_append_printf(line, "%d rank%s x ", ranks, ranks == 1 ? "" : "s");
	if (overview->fewest_threads != overview->most_threads)
		g_string_append_printf(line, "%d to ", overview->fewest_threads);
	g_string_append_printf(line, "%d thread%s", overview->most_threads,
			       overview->most_threads == 1 ? "" : "s");
	if (hosts > 1 && !report->is_partial)
		g_string_append_printf(line, " on %d hosts", hosts);
}

static void append_shares(GString *line, const struct report *report)
{
	const struct overview *overview = &report->overview;
	g_string_append_printf(line, " Compute %.0f%%",
			       report_percent(report, overview->time_s[TIME_COMPUTE]));
	if (overview->time_s[TIME_MPI] > 0)
		g_string_append_printf(line, ", MPI %.0f%%",
				       report_percent(report, overview->time_s[TIME_MPI]));
	if (report_percent(report, overview->time_s[TIME_OPENMP]) >= 0.5)
		g_string_append_printf(line, ", OpenMP%s %.0f%%",
				       overview->job.sums.in_teams ? "" : " library",
				       report_percent(report, overview->time_s[TIME_OPENMP]));
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_FUNCTIONS);
	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];
		const struct function *function = function_at(report->profile, row->key.function);
		double percent = report_percent(report, row->time.self);
		int length = (int)strlen(function->name);
		if (function->kind == FUNCTION_STATE && percent >= 0.5 && length > 2)
			g_string_append_printf(line, ", %.*s %.0f%%", length - 2,
					       function->name + 1, percent);
	}
	g_string_append_c(line, '.');
}

void summary_print_notes(FILE *out, const struct profile *profile, bool warnings)
{
	for (int id = 0; id < profile_count(profile, TABLE_NOTES); id++)
		if (note_at(profile, id)->is_warning == warnings)
			text_paragraph(out, warnings ? "Warning: " : "", "%s",
				       note_at(profile, id)->text);
}

void summary_print_head(FILE *out, const struct report *report)
{
	const struct run *run = run_of(report->profile);
	g_autoptr(GString) line = g_string_new(run->program);
	if (report->overview.compiler != NONE) {
		g_autofree char *compiler =
			compiler_summary(compiler_at(report->profile, report->overview.compiler));
		g_string_append_printf(line, " (%s)", compiler);
	}
	append_size(g_string_append(line, ": "), report);
	g_string_append_printf(line, ", %.*f s%s.", run->wall_s < 1 ? 2 : 1, run->wall_s,
			       run->running ? " so far" : "");
	if (report->regions) {
		g_autofree char *names = g_strjoinv(" and ", (char **)report->regions);
		g_string_append_printf(line, " In %s, %.2f s:", names,
				       report->overview.job.sums.wall_s);
	}
	if (report->overview.all_s > 0)
		append_shares(line, report);
	text_paragraph(out, "", "%s", line->str);
	endings_print(out, report);
	summary_print_notes(out, report->profile, true);
	fputc('\n', out);
}

// An MPI call or a state has no line of its own, so it is shown with its costliest place.
static void add_main_places(const struct report *report, json_t *functions, const char *view,
			    const char *key)
{
	g_autoptr(json_t) places = view_records(report, view_named(view));
	json_t *function, *place;
	size_t i, j;
	json_array_foreach (functions, i, function)
		json_array_foreach (places, j, place) {
			if (g_strcmp0(record_text(function, "name"), record_text(place, key)) != 0)
				continue;
			double seconds =
				record_number(place, "self_s") + record_number(place, "time_s");
			g_autofree char *line = record_place(place);
			const char *where =
				line ? line
				     : record_text(place,
						   record_has(place, "near") ? "near" : "caller");
			double share = seconds / record_number(function, "self_s");
			g_autofree char *text =
				g_strconcat(share > 0.95 ? "" : "mostly ",
					    record_has(place, "near") ? "near " : "", where, NULL);
			if (where && share > 0.5)
				json_object_set_new(function, "where", json_text(text));
			break;
		}
}

static struct label function_label(const json_t *record)
{
	struct label label = view_named("functions")->layout.label(record);
	if (!label.place)
		label.place = g_strdup(record_text(record, "where"));
	return label;
}

// Real codes make all their calls from a few lines, so the callers of those lines matter more.
static struct label mpi_label(const json_t *record)
{
	struct label label = view_named("mpi")->layout.label(record);
	const json_t *caller = json_array_get(json_object_get(record, "callers"), 0);
	g_autofree char *place = record_place(caller);
	double share = record_number(caller, "time_s") / record_number(record, "time_s");
	if (record_has(record, "file") && place) {
		g_free(label.remark);
		label.remark = share < 0.95 ? g_strdup_printf("%.0f%% <- %s", 100 * share, place)
					    : g_strconcat("<- ", place, NULL);
	}
	return label;
}

// The first records of a view that hold at least the given share of the time.
static json_t *leading_records(const struct report *report, const struct table_view *view,
			       guint most, double least_percent)
{
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, view->rows);
	guint count = 0;
	while (count < MIN(most, rows->len) &&
	       report_percent(report, ((struct row *)rows->pdata[count])->time.self) >=
		       least_percent)
		count++;
	g_ptr_array_set_size(rows, (int)count);
	return records_of_rows(report, rows, view->keys);
}

static void print_tables(FILE *out, const struct report *report, int top)
{
	static const struct column columns[] = {
		{"Self", "self_pct", format_percent, ALWAYS},
		{"Seconds", "self_s", format_seconds, ALWAYS},
		{"Slowest rank", "max_s", format_slowest, WITH_RANKS},
		{0}};
	static const struct column mpi_columns[] = {{"Time", "time_pct", format_percent, ALWAYS},
						    {"Seconds", "time_s", format_seconds, ALWAYS},
						    {"Waiting", "wait_s", format_wait, WITH_RANKS},
						    {"Calls", "calls", format_count, ALWAYS},
						    {"Bytes", "bytes", format_bytes, ALWAYS},
						    {0}};
	const struct table_view *loops = view_named("loops"), *mpi = view_named("mpi"),
				*libraries = view_named("libraries");
	json_t *tables[] = {leading_records(report, view_named("functions"),
					    top == NONE ? 10
					    : top       ? top
							: INT_MAX,
					    top == NONE ? 0.3 : 0),
			    leading_records(report, loops, 4, 1),
			    leading_records(report, libraries, 3, 3),
			    leading_records(report, mpi, 4, 0.3)};
	const struct layout layouts[] = {
		{columns, "Function", function_label, ROUNDED_COUNTS},
		{columns, "Loop", loops->layout.label, ROUNDED_COUNTS},
		{columns, libraries->layout.label_heading, libraries->layout.label, ROUNDED_COUNTS},
		{mpi_columns, "MPI call", mpi_label, ROUNDED_COUNTS}};
	add_main_places(report, tables[0], "mpi", "call");
	add_main_places(report, tables[0], "states", "name");
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		if (json_array_size(tables[i])) {
			table_print(out, report, &layouts[i], tables[i]);
			fputc('\n', out);
		}
		json_decref(tables[i]);
	}
}

void summary_print_method(FILE *out, const struct report *report)
{
	static const char *const sources[] = {[RAW_HARDWARE] = "the cycle counter",
					      [RAW_CLOCK] = "the task clock",
					      [RAW_TIMER] = "a POSIX timer"};
	const struct run *run = run_of(report->profile);
	g_autofree char *samples = text_count((double)run->samples),
			*lost = text_count((double)run->lost_samples);
	// Rounded down, so that 100% means all.
	double complete =
		run->samples > 0
			? floor(1000 * (double)run->complete_stacks / (double)run->samples) / 10
			: 0;
	if (run->samples)
		text_paragraph(
			out, "",
			"%s sample%s%s at %d Hz from %s, %.1f%% of stacks complete, %s lost.",
			samples, run->samples == 1 ? "" : "s",
			report->is_partial ? " in the whole job" : "", run->rate_hz,
			sources[run->source], complete, run->lost_samples ? lost : "none");
	if (run->samples < 100)
		text_paragraph(out, "",
			       "%s samples to trust the shares of functions: run for longer, or "
			       "raise the rate with -r.",
			       run->samples ? "Too few" : "No");
	summary_print_sources(out, report->profile);
}

void summary_print_about_rates(FILE *out, const struct profile *profile, const char *remark)
{
	const struct run *run = run_of(profile);
	double ghz = profile_clock_ghz(profile);
	if (remark)
		text_paragraph(out, "", "%s", remark);
	if (!cycles_are_estimated(profile) || run->counting == COUNTED_OTHER_WORK)
		return;
	bool has_reason = run->source_reason && run->source != RAW_TIMER;
	if (ghz > 0)
		text_paragraph(out, "", "~ from counted instructions at a measured %.1f GHz%s%s.",
			       ghz, has_reason ? ": " : "", has_reason ? run->source_reason : "");
	else
		text_paragraph(out, "", "No IPC: the plain run did not measure the clock rate.");
}

static void print_counting(FILE *out, const struct profile *profile)
{
	const struct run *run = run_of(profile);
	double covered = floor(10 * run_covered_percent(run)) / 10;
	if (run->counting == COUNTED_EXACTLY)
		text_paragraph(
			out, "",
			"Counts are exact: they cover all of a second run, which took %.*f s.",
			run->counted_wall_s < 1 ? 2 : 1, run->counted_wall_s);
	else if (isfinite(covered))
		text_paragraph(out, "", "Counts cover %s%.1f%% of a second run, which took %.*f s.",
			       covered < 100 || run->counting == COUNTED_OTHER_WORK ? "" : "about ",
			       covered, run->counted_wall_s < 1 ? 2 : 1, run->counted_wall_s);
	else
		text_paragraph(out, "",
			       "Counts are from a second run, too short to tell how much of it "
			       "they cover.");
	summary_print_about_rates(out, profile, NULL);
}

static bool has_failed_count(const struct profile *profile)
{
	for (int id = 0; id < profile_count(profile, TABLE_NOTES); id++)
		if (note_at(profile, id)->topic == NOTE_ATTEMPT)
			return true;
	return false;
}

// The offer is one line, with the reason if there is room for it.
static void print_lack_of_counters(FILE *out, const struct profile *profile)
{
	const struct run *run = run_of(profile);
	const char *reason = run->source == RAW_TIMER ? NULL : run->source_reason;
	bool offers = run->decoded && !has_failed_count(profile);
	g_autofree char *both =
		g_strdup_printf("No IPC or flop rate: %s. --count runs the command twice for them.",
				reason ? reason : "");
	if (reason && offers && strlen(both) <= PAGE_WIDTH) {
		text_paragraph(out, "", "%s", both);
		return;
	}
	if (reason)
		text_paragraph(out, "", "No IPC or flop rate: %s.", reason);
	if (offers)
		text_paragraph(out, "",
			       "For IPC and flop rate without hardware counters, --count runs the "
			       "command twice.");
}

void summary_print_sources(FILE *out, const struct profile *profile)
{
	const struct run *run = run_of(profile);
	if (run->source == RAW_TIMER && run->source_reason)
		text_paragraph(out, "", "No perf events: %s.", run->source_reason);
	if (run->source == RAW_TIMER)
		text_paragraph(out, "",
			       "The timer fires only on the kernel's tick, and counts kernel time "
			       "as the calling function's.");
	summary_print_notes(out, profile, false);
	if (run->counting)
		print_counting(out, profile);
	else if (run->source != RAW_HARDWARE)
		print_lack_of_counters(out, profile);
}

void summary_print(FILE *out, const struct report *report, int top)
{
	summary_print_head(out, report);
	g_autoptr(json_t) findings = records_of_findings(report);
	findings_print(out, report, findings, MOST_FINDINGS);
	fputs(json_array_size(findings) ? "\n" : "", out);
	print_tables(out, report, top);
	openmp_print_leading(out, report);
	efficiency_print_line(out, report);
	summary_print_method(out, report);
}
