#include "report/diff/pair.h"

#include "analysis/diff/verdict.h"
#include "base/numbers.h"
#include "report/diff/head.h"
#include "report/diff/records.h"
#include "report/notes.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

// Two counts of instructions are called equal within these parts: for a program, and a function.
static const double SAME_IN_ALL = 0.001, SAME_IN_FUNCTION = 0.005;

// "14% more", "2.3 times the", "40% fewer".
static char *more_or_less(double a, double b, const char *more, const char *less)
{
	if (b >= 2 * a && a > 0)
		return g_strdup_printf("%.1f times the", b / a);
	double percent = 100 * fabs(b - a) / a;
	int decimals = percent < 0.95;
	return g_strdup_printf("%.*f%% %s", decimals, percent, b > a ? more : less);
}

static size_t runs_on(const json_t *comparison, size_t side)
{
	return json_array_size(json_object_get(
		json_array_get(json_object_get(comparison, "sides"), side), "profiles"));
}

char *pair_verdict(const json_t *comparison)
{
	double a = record_on_side(comparison, "wall_s", 0),
	       b = record_on_side(comparison, "wall_s", 1);
	GString *line = g_string_new(NULL);
	g_autofree char *first = text_seconds(a), *second = text_seconds(b);
	if (record_has(comparison, "wall_significant") && MAX(a, b) >= 2 * MIN(a, b))
		g_string_printf(line, "B is %.1f times as %s as A: %s s against %s s",
				MAX(a, b) / MIN(a, b), b > a ? "slow" : "fast", second, first);
	else if (record_has(comparison, "wall_significant"))
		g_string_printf(line, "B is %s: it takes %.0f%% %s time than A, %s s against %s s",
				b > a ? "slower" : "faster", 100 * fabs(b - a) / a,
				b > a ? "more" : "less", second, first);
	else
		g_string_printf(line, "%s: B takes %s s and A %s s",
				record_has(comparison, "disturbed")
					? "The wall times do not compare"
					: "No clear difference in the whole",
				second, first);
	if (record_has(comparison, "wall_error_s"))
		g_string_append_printf(line, " (%+.2f +- %.2f s)", b - a,
				       record_number(comparison, "wall_error_s"));
	g_string_append_c(line, '.');
	a = record_on_side(comparison, "instructions", 0);
	b = record_on_side(comparison, "instructions", 1);
	g_autofree char *amount = more_or_less(a, b, "more", "fewer");
	if (a > 0 && b > 0 && fabs(b - a) > a * SAME_IN_ALL)
		g_string_append_printf(line, " B executes %s instructions.", amount);
	else if (a > 0 && b > 0)
		g_string_append(line, " Both execute as many instructions.");
	return g_string_free(line, FALSE);
}

static char *explain(const json_t *function, bool is_estimate)
{
	double a = record_on_side(function, "instructions", 0),
	       b = record_on_side(function, "instructions", 1);
	double ipc[] = {record_on_side(function, "ipc", 0), record_on_side(function, "ipc", 1)};
	const char *cause = record_text(function, "cause"), *mark = is_estimate ? "~" : "";
	if (record_on_side(function, "self_s", 0) == 0 ||
	    record_on_side(function, "self_s", 1) == 0)
		return g_strdup_printf(": it has no time in %s.",
				       record_on_side(function, "self_s", 0) == 0 ? "A" : "B");
	if (!record_has(function, "from_ipc_s") || !cause || !(a > 0))
		return g_strdup(".");
	g_autofree char *amount = more_or_less(a, b, "more", "fewer");
	g_autofree char *counts =
		fabs(b - a) < a * SAME_IN_FUNCTION
			? g_strdup("the same instructions")
			: g_strdup_printf("%s instructions (%+.2f s)", amount,
					  record_number(function, "from_instructions_s"));
	g_autofree char *values =
		isnan(ipc[0] + ipc[1])
			? g_strdup("")
			: g_strdup_printf("%s%.2f to %s%.2f, ", mark, ipc[0], mark, ipc[1]);
	g_autofree char *rate =
		g_strdup_printf("%s IPC (%s%+.2f s)",
				record_number(function, "from_ipc_s") > 0 ? "lower" : "higher",
				values, record_number(function, "from_ipc_s"));
	bool is_ipc = !strcmp(cause, "ipc");
	return g_strdup_printf(" from %s, with %s.", is_ipc ? rate : counts,
			       is_ipc ? counts : rate);
}

json_t *pair_reasons(const json_t *comparison)
{
	const size_t most = 3;
	json_t *reasons = json_array(), *function;
	size_t i;
	json_array_foreach (json_object_get(comparison, "functions"), i, function) {
		if (!record_has(function, "significant") ||
		    strcmp(record_text(function, "kind"), "code") != 0 ||
		    json_array_size(reasons) == most)
			continue;
		double change = record_number(function, "change_s");
		g_autofree char *why = explain(function, record_has(comparison, "ipc_estimated"));
		char *text = g_strdup_printf("%s is %s%s", record_text(function, "name"),
					     change > 0 ? "slower" : "faster", why);
		json_array_append_new(reasons, json_pack("{sf so}", "change_s", change, "text",
							 json_taken(text)));
	}
	return reasons;
}

static char *format_change(const json_t *record, const json_t *value)
{
	if (record_has(record, "inlined_into"))
		return g_strdup("");
	g_autofree char *size = text_seconds(fabs(json_number_value(value)));
	return g_strconcat(json_number_value(value) < 0 ? "-" : "+", size,
			   record_has(record, "significant") ? "*" : " ", NULL);
}

static char *format_error(const json_t *record, const json_t *value)
{
	return json_number_value(value) > 0 ? format_seconds(record, value) : g_strdup("");
}

static char *format_both(const json_t *record, const json_t *pair, cell_format *format, int width)
{
	const json_t *a = json_array_get(pair, 0), *b = json_array_get(pair, 1);
	if (json_is_null(a) && json_is_null(b))
		return g_strdup("");
	g_autofree char *first = json_is_null(a) ? g_strdup("-") : format(record, a),
			*second = json_is_null(b) ? g_strdup("-") : format(record, b);
	return g_strdup_printf("%s %*s", first, width, second);
}

static char *format_short_rate(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup_printf("%.*f", json_number_value(value) < 9.95, json_number_value(value));
}

#define BOTH(name, format, width)                                                                  \
	static char *name(const json_t *record, const json_t *pair)                                \
	{                                                                                          \
		return format_both(record, pair, format, width);                                   \
	}
BOTH(both_seconds, format_seconds, 5)
BOTH(both_counts, format_estimate, 5)
BOTH(both_rates, format_short_rate, 3)
BOTH(both_shares, format_whole_percent, 4)

// Beside all the counts there is room for a function's name or a loop's place, not for both.
static struct label short_label(const json_t *record)
{
	struct label label = diff_unit_label(record);
	if (record_has(record, "end_line"))
		return (struct label){.name = label.place, label.name};
	if (label.place && label.place[0] != '(')
		g_clear_pointer(&label.place, g_free);
	return label;
}

static bool any_has(const json_t *records, const char *key)
{
	for (size_t i = 0; i < json_array_size(records); i++)
		if (!isnan(record_on_side(json_array_get(records, i), key, 0)) ||
		    !isnan(record_on_side(json_array_get(records, i), key, 1)))
			return true;
	return false;
}

static void print_table(FILE *out, const struct report *report, const json_t *comparison,
			const char *table, const char *heading, size_t most, double least_s)
{
	const double inlined_factor =
		5; // a large function that was inlined is shown past the limit
	const struct column optional[] = {
		{"Instr. A, B", "instructions", both_counts, ALWAYS},
		{record_has(comparison, "ipc_estimated") ? "~IPC" : "IPC", "ipc", both_rates,
		 ALWAYS},
		{column_heading("gflops"), "gflops", both_rates, ALWAYS},
		{column_heading("vector_pct"), "vector_pct", both_shares, ALWAYS},
		{"Waiting A, B", "wait_s", both_seconds, ALWAYS}};
	g_autoptr(json_t) shown = json_array();
	size_t i, count = 0;
	json_t *record;
	json_array_foreach (json_object_get(comparison, table), i, record) {
		double seconds = fmax(record_on_side(record, "self_s", 0),
				      record_on_side(record, "self_s", 1));
		if (seconds >= least_s &&
		    (json_array_size(shown) < most ||
		     (record_has(record, "inlined_into") && seconds > inlined_factor * least_s)))
			json_array_append(shown, record);
	}
	if (!json_array_size(shown))
		return;
	struct column columns[3 + G_N_ELEMENTS(optional) + 1] = {
		{"Change", "change_s", format_change, ALWAYS}};
	if (strcmp(table, "mpi") != 0 || record_has(comparison, "wall_error_s"))
		columns[++count] = (struct column){"+-", "error_s", format_error, ALWAYS};
	columns[++count] = (struct column){"Sec. A, B", "self_s", both_seconds, ALWAYS};
	for (i = 0; i < G_N_ELEMENTS(optional); i++)
		if (any_has(shown, optional[i].key))
			columns[++count] = optional[i];
	table_print(out, report,
		    &(struct layout){columns, heading,
				     any_has(shown, "instructions") ? short_label : diff_unit_label,
				     NO_COUNTS},
		    shown);
	fputc('\n', out);
}

json_t *pair_method(const json_t *comparison)
{
	json_t *notes = json_array();
	if (record_has(comparison, "wall_error_s"))
		paragraphs_add(notes,
			       "* is beyond the spread of %zu and %zu runs, allowing for the "
			       "number of rows. +- is one standard error.",
			       runs_on(comparison, 0), runs_on(comparison, 1));
	else
		paragraphs_add(notes,
			       "+- is the sampling error alone. Identical runs can differ by 15%%, "
			       "and by 25%% in one routine: * is beyond that, or borne out by the "
			       "counts. Repeated runs and --vs resolve smaller changes.");
	if (isnan(record_on_side(comparison, "instructions", 0)) &&
	    isnan(record_on_side(comparison, "instructions", 1)))
		paragraphs_add(notes,
			       "No counts to tell more instructions from lower IPC: `sample-run "
			       "--count` runs the command twice for them.");
	return notes;
}

void pair_print(FILE *out, const struct report *report, const struct comparison *comparison,
		const json_t *record, int top)
{
	const double least_share = 0.005; // of the time, for a row that --top did not ask for
	diff_print_head(out, record, pair_verdict(record));
	g_autoptr(json_t) reasons = pair_reasons(record);
	for (size_t i = 0; i < json_array_size(reasons); i++) {
		const json_t *reason = json_array_get(reasons, i);
		g_autofree char *prefix = g_strdup_printf("%zu. %+6.2f s  ", i + 1,
							  record_number(reason, "change_s"));
		text_paragraph(out, prefix, "%s", record_text(reason, "text"));
	}
	fputs(json_array_size(reasons) ? "\n" : "", out);
	g_autofree char *advice = comparison_build_advice(comparison);
	if (advice) {
		text_paragraph(out, "", "%s", advice);
		fputc('\n', out);
	}
	double least_s = top == NONE ? least_share * report->overview.all_s : 0;
	print_table(out, report, record, "functions", "Function", top_or(top, 10), least_s);
	print_table(out, report, record, "loops", "Loop", top_or(top, 4), least_s);
	print_table(out, report, record, "mpi", "MPI call", top_or(top, 4), least_s);
	paragraphs_print(out, "", pair_method(record));
}
