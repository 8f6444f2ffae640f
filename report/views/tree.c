// The call tree, depth first and the costliest child first.
#include "analysis/summaries/summarize.h"
#include "profile/tree_nodes.h"
#include "report/views/view.h"

#include <stdlib.h>
#include <string.h>

#define NODE_KEYS "name kind inlined module file line"

struct visit {
	const struct report *report;
	record_visitor *visitor;
	void *data;
	int *depths;    // by row
	json_t **names; // NODE_KEYS of the folded nodes so far, by function and whether inlined
};

static GPtrArray *rows_depth_first(const struct profile *profile)
{
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_TREE);
	GPtrArray *ordered = g_ptr_array_new();
	int count = profile_count(profile, TABLE_ROWS);
	g_autofree int *lists = g_new0(int, count + 1), *sibling = g_new0(int, count + 1);
	int *first_child = lists + 1; // from NONE, the parent of the roots
	for (int id = NONE; id < count; id++)
		first_child[id] = NONE;
	for (guint i = rows->len; i--;) {
		const struct row *row = rows->pdata[i];
		int id = (int)(row - row_at(profile, 0));
		sibling[id] = first_child[row->key.parent];
		first_child[row->key.parent] = id;
	}
	for (int id, next = first_child[NONE]; (id = next) != NONE;) {
		g_ptr_array_add(ordered, row_at(profile, id));
		for (next = first_child[id]; next == NONE && id != NONE;
		     id = row_at(profile, id)->key.parent)
			next = sibling[id];
	}
	return ordered;
}

// A row's folded nodes differ only in their names, so one record serves them all.
static void visit_row(const struct visit *visit, const struct row *row)
{
	int depth = row->key.parent == NONE ? 0 : visit->depths[row->key.parent] + 1;
	g_autoptr(json_t) record = NULL;
	struct tree_nodes nodes = tree_nodes_begin(row);
	for (struct row node; tree_nodes_next(&nodes, &node); depth++) {
		json_t **name = &visit->names[2 * node.key.function + (node.key.inlined > 0)];
		if (!record || !nodes.row) {
			json_decref(record);
			record = record_of_row(visit->report, &node, tree_view.keys);
		} else {
			if (!*name)
				*name = record_of_row(visit->report, &node, NODE_KEYS);
			json_object_update(record, *name);
		}
		json_object_set_new(record, "depth", json_integer(depth));
		visit->visitor(visit->data, record);
	}
	visit->depths[row - row_at(visit->report->profile, 0)] = depth - 1;
}

// The roots, and the nodes with at least that much time.
static void visit_major(const struct report *report, double least_s, record_visitor *visitor,
			void *data)
{
	const struct profile *profile = report->profile;
	int functions = profile_count(profile, TABLE_FUNCTIONS);
	g_autofree int *depths = g_new0(int, profile_count(profile, TABLE_ROWS) + 1);
	g_autofree json_t **names = g_new0(json_t *, 2 * functions + 1);
	g_autoptr(GPtrArray) rows = rows_depth_first(profile);
	for_each_pointer (const struct row, row, rows)
		if (!(row->time.total < least_s) || row->key.parent == NONE)
			visit_row(&(struct visit){report, visitor, data, depths, names}, row);
	for (int i = 0; i < 2 * functions; i++)
		json_decref(names[i]);
}

static void visit_tree(const struct report *report, record_visitor *visitor, void *data)
{
	visit_major(report, 0, visitor, data);
}

static void append_copy(void *records, json_t *record)
{
	json_array_append_new(records, json_copy(record));
}

static json_t *records_of_tree(const struct report *report)
{
	json_t *records = json_array();
	visit_major(report, report->overview.all_s * LEAST_PERCENT / 100, append_copy, records);
	return records;
}

static int by_seconds(const void *a, const void *b)
{
	return descending(*(const double *)a, *(const double *)b);
}

// The `top` costliest nodes, which always include their ancestors.
static json_t *arrange_tree(const struct report *report, const json_t *records, int top,
			    size_t *left_out)
{
	*left_out = 0;
	json_t *shown = json_array(), *record;
	if (top == INT_MAX) {
		visit_tree(report, append_copy, shown);
		return shown;
	}
	size_t count = json_array_size(records);
	g_autofree double *totals = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		totals[i] = record_number(json_array_get(records, i), "total_s");
	qsort(totals, count, sizeof *totals, by_seconds);
	double least = MAX(totals[MIN(count, (size_t)top) - 1],
			   report->overview.all_s * LEAST_PERCENT / 100);
	size_t i;
	json_array_foreach (records, i, record) {
		if (record_number(record, "total_s") >= least)
			json_array_append(shown, record);
	}
	return shown;
}

static struct label tree_label(const json_t *record)
{
	// Deep stacks would run off the page, so past a point the depth is a number.
	enum {
		DEEPEST_INDENT = 24
	};
	int depth = (int)record_number(record, "depth");
	g_autofree char *level =
		depth > DEEPEST_INDENT ? g_strdup_printf("%d: ", depth) : g_strdup("");
	return (struct label){.indent = MIN(depth, DEEPEST_INDENT),
			      .name = g_strconcat(level, record_text(record, "name"),
						  record_has(record, "inlined") ? " (inlined)" : "",
						  NULL),
			      record_place(record)};
}

const struct table_view tree_view = {
	"tree",
	.default_top = 60,
	VIEW_TREE,
	"depth=tree_depth " NODE_KEYS " " TIME_KEYS,
	records_of_tree,
	.layout = {COLUMNS(COL(total_pct), COL_IF(total_s, SPARE), COL(self_pct), COL(max_s),
			   {"~Flops", "flops", format_work, WITH_COUNTING}),
		   "Call tree", tree_label, ROUNDED_COUNTS},
	.when_empty = "No samples.",
	.visit_records = visit_tree,
	.arrange = arrange_tree,
	.about_rates = PATH_RATES};
