#include "analysis/diff/tree.h"

#include "base/interner.h"
#include "profile/tree_nodes.h"

struct union_tree {
	const struct comparison *comparison;
	GPtrArray *paths;
	struct interner ids;
};

static struct compared_path *path_for(struct union_tree *tree, int parent,
				      const struct profile *profile, int id)
{
	const struct function *function = function_at(profile, id);
	const char *name = g_intern_string(function->name);
	int *index = INTERNED(&tree->ids, parent, (intptr_t)name);
	if (*index == NONE) {
		struct compared_path *path =
			g_malloc0(sizeof *path + tree->comparison->sides * sizeof(double));
		*index = (int)tree->paths->len;
		*path = (struct compared_path){
			*index,
			parent,
			function->name,
			function->kind,
			.is_inlined = true,
			.is_system = function->module != NONE &&
				     module_at(profile, function->module)->is_system};
		g_ptr_array_add(tree->paths, path);
	}
	return tree->paths->pdata[*index];
}

static void add_run(struct union_tree *tree, const struct compared_run *run)
{
	int count = profile_count(run->profile, TABLE_ROWS);
	int repeats = comparison_run_count(tree->comparison, run->side);
	g_autofree int *path_of_row = g_new0(int, count + 1);
	for (int id = 0; id < count; id++) {
		const struct row *row = row_at(run->profile, id);
		if (row->key.view != VIEW_TREE)
			continue;
		path_of_row[id] = row->key.parent == NONE ? NONE : path_of_row[row->key.parent];
		struct tree_nodes nodes = tree_nodes_begin(row);
		for (struct row node; tree_nodes_next(&nodes, &node);) {
			struct compared_path *path =
				path_for(tree, path_of_row[id], run->profile, node.key.function);
			path_of_row[id] = path->id;
			path->is_inlined &= node.key.inlined > 0;
			path->total_s[run->side] += node.time.total / repeats;
			path->largest_s = MAX(path->largest_s, path->total_s[run->side]);
		}
	}
}

// The sort is stable, so a parent stays before a child that is as large.
DEFINE_ORDER(by_largest, struct compared_path *, -(*item)->largest_s)

GPtrArray *comparison_tree(const struct comparison *comparison)
{
	struct union_tree tree = {comparison, .paths = g_ptr_array_new_with_free_func(g_free)};
	for_each (const struct compared_run, compared, comparison->runs)
		add_run(&tree, compared);
	interner_deinit(&tree.ids);
	g_ptr_array_sort(tree.paths, by_largest);
	return tree.paths;
}
