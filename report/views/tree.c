#include "report/views/calls.h"

#include "analysis/summaries/summarize.h"
#include "report/fields.h"
#include "report/views.h"

#include <stdlib.h>
#include <string.h>

json_t *records_of_tree(const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_TREE), ordered = g_ptr_array_new();
	int count = profile_count(profile, TABLE_ROWS), next = NONE;
	g_autofree int *first_child = g_new(int, count + 1), *sibling = g_new(int, count + 1);
	for (int id = 0; id < count; id++)
		first_child[id] = NONE;
	for (guint i = rows->len; i--;) {
		const struct row *row = rows->pdata[i];
		int id = (int)(row - row_at(profile, 0)),
		    *list = row->key.parent == NONE ? &next : &first_child[row->key.parent];
		sibling[id] = *list;
		*list = id;
	}
	for (int id; (id = next) != NONE;) {
		g_ptr_array_add(ordered, row_at(profile, id));
		for (next = first_child[id]; next == NONE && id != NONE;
		     id = row_at(profile, id)->key.parent)
			next = sibling[id];
	}
	return records_of_rows(report, ordered, view_named("tree")->keys);
}

static int descending(const void *a, const void *b)
{
	return (*(const double *)a < *(const double *)b) -
	       (*(const double *)a > *(const double *)b);
}

json_t *arrange_tree(const struct report *report, const json_t *records, int top)
{
	size_t count = json_array_size(records);
	g_autofree double *totals = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		totals[i] = record_number(json_array_get(records, i), "total_s");
	qsort(totals, count, sizeof *totals, descending);
	double least = top == INT_MAX ? 0
				      : MAX(totals[MIN(count, (size_t)top) - 1],
					    report->overview.all_s / 1000);
	json_t *shown = json_array(), *record;
	bool under_state = false;
	size_t i;
	json_array_foreach (records, i, record) {
		if (record_number(record, "depth") == 0)
			under_state = !strcmp(record_text(record, "kind"), "state");
		else if (under_state)
			json_object_set_new(record, "near", json_true());
		if (record_number(record, "total_s") >= least)
			json_array_append(shown, record);
	}
	return shown;
}

struct label tree_label(const json_t *record)
{
	// Deep stacks would run off the page, so past a point the depth is a number.
	enum {
		DEEPEST_INDENT = 24
	};
	int depth = (int)record_number(record, "depth");
	g_autofree char *level =
		depth > DEEPEST_INDENT ? g_strdup_printf("%d: ", depth) : g_strdup("");
	return (struct label){.indent = MIN(depth, DEEPEST_INDENT),
			      .name = g_strconcat(level, record_has(record, "near") ? "near " : "",
						  record_text(record, "name"),
						  record_has(record, "inlined") ? " (inlined)" : "",
						  NULL),
			      record_place(record)};
}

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
		    (!rows->len || row->time.total >= report->overview.all_s / 1000))
			g_ptr_array_add(rows, (void *)row);
	}
	g_autoptr(json_t) records = records_of_rows(report, rows,
						    callers ? "from=caller time_s=total_s counts"
							    : "to=name time_s=total_s counts");
	json_array_extend(shown, records);
}

static int by_total(const void *a, const void *b)
{
	return descending(&(*(struct row *const *)a)->time.total,
			  &(*(struct row *const *)b)->time.total);
}

json_t *arrange_callers(const struct report *report, const json_t *records G_GNUC_UNUSED, int top)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) functions = rows_of_view(profile, VIEW_FUNCTIONS),
			     calls = rows_of_view(profile, VIEW_CALLS);
	g_ptr_array_sort(functions, by_total);
	// What the tree leaves out above main is of no interest here either.
	g_autofree bool *in_tree = g_new0(bool, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++)
		if (row_at(profile, id)->key.view == VIEW_TREE)
			in_tree[row_at(profile, id)->key.function] = true;
	json_t *shown = json_array();
	for (guint i = 0; i < functions->len && top > 0; i++) {
		int function = ((struct row *)functions->pdata[i])->key.function;
		if (!in_tree[function] || function_at(profile, function)->kind == FUNCTION_STATE)
			continue;
		top--;
		if (json_array_size(shown))
			json_array_append_new(shown, json_null());
		append_calls(shown, report, calls, function, true);
		g_autoptr(json_t) itself =
			records_of_rows(report, &(GPtrArray){&functions->pdata[i], 1},
					"name file line time_pct=total_pct time_s=total_s self_s");
		json_array_extend(shown, itself);
		append_calls(shown, report, calls, function, false);
	}
	return shown;
}

struct label callers_label(const json_t *record)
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
