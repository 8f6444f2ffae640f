// For each function by total time: its callers, itself and its callees, as gprof shows them.
#include "analysis/summaries/summarize.h"
#include "profile/tree_nodes.h"
#include "report/views/view.h"

static void append_calls(json_t *shown, const struct report *report, const GPtrArray *calls,
			 int function, bool callers)
{
	enum {
		MOST = 8
	};
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	for (guint i = 0; i < calls->len && rows->len < MOST; i++) {
		const struct row *row = calls->pdata[i];
		if ((callers ? row->key.function : row->key.caller) == function &&
		    (!rows->len || report_percent(report, row->time.total) >= LEAST_PERCENT))
			g_ptr_array_add(rows, (void *)row);
	}
	g_autoptr(json_t) records = records_of_rows(report, rows,
						    callers ? "from=caller time_s=total_s counts"
							    : "to=name time_s=total_s counts");
	json_array_extend(shown, records);
}

static json_t *arrange_callers(const struct report *report, const json_t *records G_GNUC_UNUSED,
			       int top, size_t *left_out)
{
	*left_out = 0;
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) functions = rows_of_view(profile, VIEW_FUNCTIONS),
			     calls = rows_of_view(profile, VIEW_CALLS);
	g_ptr_array_sort(functions, rows_by_total);
	// The start-up code above main is left out, as in the tree.
	g_autofree bool *in_tree = g_new0(bool, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for_each_row (row, profile, VIEW_TREE) {
		struct tree_nodes nodes = tree_nodes_begin(row);
		for (struct row node; tree_nodes_next(&nodes, &node);)
			in_tree[node.key.function] = true;
	}
	json_t *shown = json_array();
	for (guint i = 0; i < functions->len && top > 0; i++) {
		int function = ((struct row *)functions->pdata[i])->key.function;
		if (!in_tree[function] || function_at(profile, function)->kind == FUNCTION_STATE)
			continue;
		top--;
		if (json_array_size(shown))
			json_array_append_new(shown, json_null());
		append_calls(shown, report, calls, function, true);
		json_array_append_new(
			shown,
			record_of_row(report, functions->pdata[i],
				      "name file line time_pct=total_pct time_s=total_s self_pct"));
		append_calls(shown, report, calls, function, false);
	}
	return shown;
}

static struct label callers_label(const json_t *record)
{
	if (record_has(record, "name"))
		return (struct label){.name = g_strdup(record_text(record, "name")),
				      record_place(record)};
	bool is_caller = record_has(record, "from");
	return (struct label){.indent = 4,
			      .name = g_strconcat(is_caller ? "from " : "to ",
						  record_text(record, is_caller ? "from" : "to"),
						  NULL),
			      NULL};
}

const struct table_view callers_view = {
	"callers",
	.default_top = 15,
	VIEW_CALLS,
	"caller callee=name time_s=total_s time_pct=total_pct calls counts " SPREAD_KEYS,
	.layout = {COLUMNS(COL_AS(time_pct, "Total"), COL(time_s), COL(self_pct)),
		   "From, function, to", callers_label, ROUNDED_COUNTS},
	.when_empty = "No samples.",
	.arrange = arrange_callers,
	.about_rates = PATH_RATES};
