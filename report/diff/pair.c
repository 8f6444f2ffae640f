#include "report/diff/pair.h"

#include "base/numbers.h"
#include "report/columns.h"
#include "report/diff/head.h"
#include "report/diff/records.h"
#include "report/text.h"
#include "report/views.h"

#include <math.h>
#include <string.h>

// "14% more", "2.3 times the", "40% fewer".
static char *more_or_less(double a, double b, const char *more, const char *less)
{
	if (b >= 2 * a && a > 0)
		return g_strdup_printf("%.1f times the", b / a);
	double percent = 100 * fabs(b - a) / a;
	return g_strdup_printf("%.*f%% %s", percent<0.95, percent, b> a ? more : less);
}

static size_t runs_on(const json_t *comparison, size_t side)
{
	return json_array_size(json_object_get(
		json_array_get(json_object_get(comparison, "sides"), side), "profiles"));
}

void pair_print_verdict(FILE *out, const json_t *comparison)
{
	double a = record_on_side(comparison, "wall_s", 0),
	       b = record_on_side(comparison, "wall_s", 1);
	g_autoptr(GString) line = g_string_new(NULL);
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
	if (a > 0 && b > 0 && fabs(b - a) > a / 1000)
		g_string_append_printf(line, " B executes %s instructions.", amount);
	else if (a > 0 && b > 0)
		g_string_append(line, " Both execute as many instructions.");
	text_paragraph(out, "", "%s", line->str);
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
		fabs(b - a) < a / 200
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

static void print_reasons(FILE *out, const json_t *comparison)
{
	enum {
		MOST = 3
	};
	size_t i, count = 0;
	json_t *function;
	json_array_foreach (json_object_get(comparison, "functions"), i, function) {
		if (!record_has(function, "significant") ||
		    strcmp(record_text(function, "kind"), "code") != 0 || count == MOST)
			continue;
		double change = record_number(function, "change_s");
		g_autofree char *prefix = g_strdup_printf("%zu. %+6.2f s  ", ++count, change),
				*why = explain(function, record_has(comparison, "ipc_estimated"));
		text_paragraph(out, prefix, "%s is %s%s", record_text(function, "name"),
			       change > 0 ? "slower" : "faster", why);
	}
	fputs(count ? "\n" : "", out);
}

// Only where each build has files that it does better.
static void print_mixed_files(FILE *out, const json_t *comparison)
{
	const json_t *sides = json_object_get(comparison, "sides");
	g_autoptr(GString) better_in_a = g_string_new(NULL), better_in_b = g_string_new(NULL);
	size_t i;
	json_t *file;
	json_array_foreach (json_object_get(comparison, "files"), i, file) {
		GString *list = record_number(file, "change_s") > 0 ? better_in_a : better_in_b;
		if (record_has(file, "significant"))
			g_string_append_printf(list, "%s%s (%.2f s)", list->len ? ", " : "",
					       record_text(file, "name"),
					       fabs(record_number(file, "change_s")));
	}
	bool differ = false;
	for (const char *const *key = (const char *[]){"flags", "compiler", NULL}; *key; key++)
		differ |= !json_equal(json_object_get(json_array_get(sides, 0), *key),
				      json_object_get(json_array_get(sides, 1), *key));
	if (!better_in_a->len || !better_in_b->len || !differ)
		return;
	bool b_wins =
		record_on_side(comparison, "wall_s", 1) < record_on_side(comparison, "wall_s", 0);
	text_paragraph(
		out, "",
		"Neither build wins everywhere. Build as %s, but these files with %s's flags: %s.",
		b_wins ? "B" : "A", b_wins ? "A" : "B", (b_wins ? better_in_a : better_in_b)->str);
	fputc('\n', out);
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

static char *format_both(const json_t *record, const json_t *pair,
			 char *(*format)(const json_t *, const json_t *), int width)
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
	const struct column optional[] = {{"Instr. A, B", "instructions", both_counts, ALWAYS},
					  {record_has(comparison, "ipc_estimated") ? "~IPC" : "IPC",
					   "ipc", both_rates, ALWAYS},
					  {"Gflop/s", "gflops", both_rates, ALWAYS},
					  {"Vector", "vector_pct", both_shares, ALWAYS},
					  {"Waiting A, B", "wait_s", both_seconds, ALWAYS}};
	g_autoptr(json_t) shown = json_array();
	size_t i, count = 0;
	json_t *record;
	json_array_foreach (json_object_get(comparison, table), i, record) {
		double seconds = fmax(record_on_side(record, "self_s", 0),
				      record_on_side(record, "self_s", 1));
		if (seconds >= least_s &&
		    (json_array_size(shown) < most ||
		     (record_has(record, "inlined_into") && seconds > 5 * least_s)))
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

void pair_print_method(FILE *out, const json_t *comparison)
{
	if (record_has(comparison, "wall_error_s"))
		text_paragraph(out, "",
			       "* is beyond the spread of %zu and %zu runs, allowing for the "
			       "number of rows. +- is one standard error.",
			       runs_on(comparison, 0), runs_on(comparison, 1));
	else
		text_paragraph(out, "",
			       "+- is the sampling error alone. Identical runs can differ by 15%%, "
			       "and by 25%% in one routine: * is beyond that, or borne out by the "
			       "counts. Repeated runs and --vs resolve smaller changes.");
	if (isnan(record_on_side(comparison, "instructions", 0)) &&
	    isnan(record_on_side(comparison, "instructions", 1)))
		text_paragraph(out, "",
			       "No counts to tell more instructions from lower IPC: `sample-run "
			       "--count` runs the command twice for them.");
}

void pair_print_reasons(FILE *out, const json_t *comparison)
{
	print_reasons(out, comparison);
	print_mixed_files(out, comparison);
}

void pair_print(FILE *out, const struct report *report, const json_t *comparison, int top)
{
	pair_print_verdict(out, comparison);
	diff_print_sides(out, comparison);
	diff_print_warnings(out, comparison);
	fputc('\n', out);
	pair_print_reasons(out, comparison);
	size_t most = top == NONE ? 10 : top ? (size_t)top : SIZE_MAX, few = top == NONE ? 4 : most;
	double least_s = top == NONE ? report->overview.all_s / 200 : 0;
	print_table(out, report, comparison, "functions", "Function", most, least_s);
	print_table(out, report, comparison, "loops", "Loop", few, least_s);
	print_table(out, report, comparison, "mpi", "MPI call", few, least_s);
	pair_print_method(out, comparison);
}
