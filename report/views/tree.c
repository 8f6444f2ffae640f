// The call tree, depth first and the costliest child first.
#include "analysis/summaries/summarize.h"
#include "report/views/view.h"

#include <stdlib.h>
#include <string.h>

static json_t *records_of_tree(const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_TREE), ordered = g_ptr_array_new();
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
	return records_of_rows(report, ordered, tree_view.keys);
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
	size_t count = json_array_size(records);
	g_autofree double *totals = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		totals[i] = record_number(json_array_get(records, i), "total_s");
	qsort(totals, count, sizeof *totals, by_seconds);
	double least = top == INT_MAX ? 0
				      : MAX(totals[MIN(count, (size_t)top) - 1],
					    report->overview.all_s * LEAST_PERCENT / 100);
	json_t *shown = json_array(), *record;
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
	"depth=tree_depth name kind inlined module file line " TIME_KEYS,
	records_of_tree,
	.layout = {COLUMNS(COL(total_pct), COL_IF(total_s, SPARE), COL(self_pct), COL(max_s),
			   {"~Flops", "flops", format_work, WITH_COUNTING}),
		   "Call tree", tree_label, ROUNDED_COUNTS},
	.when_empty = "No samples.",
	.arrange = arrange_tree,
	.about_rates = PATH_RATES};
