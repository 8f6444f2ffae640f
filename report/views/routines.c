// The time by the user's own routines, with a library's by its entry point and the line that
// called it. The first screen has the top of this.
#include "analysis/summaries/summarize.h"
#include "report/views/view.h"

GPtrArray *routine_rows(const struct profile *profile)
{
	GPtrArray *rows = rows_of_view(profile, VIEW_ROUTINES);
	g_autoptr(GPtrArray) entries = rows_of_view(profile, VIEW_ENTRIES);
	for_each_pointer (struct row, entry, entries)
		g_ptr_array_add(rows, entry);
	g_ptr_array_sort(rows, rows_by_self);
	if (rows->len)
		return rows;
	g_ptr_array_unref(rows);
	return rows_of_view(profile, VIEW_FUNCTIONS); // format 2 has no others
}

static json_t *records_of_routines(const struct report *report)
{
	g_autoptr(GPtrArray) rows = routine_rows(report->profile);
	return records_of_rows(report, rows, routines_view.keys);
}

static struct label routine_label(const json_t *record)
{
	struct label label = function_label(record);
	g_autofree char *place = record_place(record);
	if (record_has(record, "caller")) {
		g_free(label.place);
		label.place =
			g_strconcat("<- ", place ? place : record_text(record, "caller"), NULL);
	} else if (label.name[0] == '[' && record_has(record, "module") && !label.place &&
		   !record_has(record, "system") && record_text(record, "module")[0] != '[') {
		label.place = g_strdup("code without names");
	}
	return label;
}

const struct table_view routines_view = {
	"routines",
	.default_top = 30,
	.keys = "name kind module system caller file line self_s self_pct samples " SPREAD_KEYS
		" counts",
	.make_records = records_of_routines,
	.layout = {COLUMNS(SELF_COLUMNS, SPREAD_COLUMNS), "Routine", routine_label, ROUNDED_COUNTS},
	.when_empty = "No samples.",
	.about_rates = PATH_RATES};
