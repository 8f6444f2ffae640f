#include "report/diff/pair.h"

#include "base/numbers.h"
#include "report/diff/head.h"
#include "report/diff/records.h"

#include <math.h>
#include <string.h>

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
	const double inlined_factor = 5; // so large an inlined function is shown past `most`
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

void pair_print(FILE *out, const struct report *report, const json_t *comparison, int top)
{
	const double least_share = 0.005; // of the time, for a row that --top did not ask for
	double least_s = top == NONE ? least_share * report->overview.all_s : 0;
	print_table(out, report, comparison, "functions", "Function", top_or(top, 10), least_s);
	print_table(out, report, comparison, "loops", "Loop", top_or(top, 4), least_s);
	print_table(out, report, comparison, "mpi", "MPI call", top_or(top, 4), least_s);
}
