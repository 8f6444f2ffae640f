#include "analysis/summaries/call_tree.h"

#include "analysis/summaries/attribution.h"
#include "base/item_index.h"
#include "profile/values.h"

enum {
	// Fewer take too little memory to be worth another reading of all values.
	FEWEST_CONTEXTS_TO_FOLD = 100000
};

// Findings look at rows alone, and a node with less of the time cannot matter to them.
static const double MINOR_SHARE = 1e-4;

static void count_child(uint8_t *children, int parent)
{
	if (parent != NONE && children[parent] < 2)
		children[parent]++;
}

static void add_nodes(struct call_tree *tree, const struct profile *profile, const uint8_t *callees)
{
	struct item_index index = {0};
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++) {
		int parent = attribution_parent(profile, id),
		    node = parent == NONE ? NONE : tree->last_nodes[parent];
		const struct location *location =
			location_at(profile, context_at(profile, id)->location);
		bool is_left_out =
			node == NONE && callees[id] && attribution_is_start_up(profile, id);
		for (int i = 0; !is_left_out && i < location->frame_count; i++) {
			struct call_node child = {
				node, frame_at(profile, location->first_frame + i)->function,
				i > 0};
			node = item_index_add(&index, tree->nodes, &child, sizeof child);
		}
		tree->last_nodes[id] = node;
	}
	item_index_deinit(&index);
}

// Adds each node's own time to `ns`, and returns the time of all.
static double find_passed(struct call_tree *tree, const struct profile *profile,
			  const GArray *threads, const uint8_t *callees, double *ns)
{
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++)
		tree->is_passed[id] =
			callees[id] == 1 && function_in(profile, id)->kind == FUNCTION_CODE;
	double all_ns = 0;
	for_each (const int, thread, threads) {
		struct cursor cursor = blob_begin(thread_values_at(profile, *thread)->packed);
		for (struct value value; values_next(&cursor, &value);) {
			int node = tree->last_nodes[value.context];
			tree->is_passed[value.context] = false;
			if (value.metric != METRIC_TIME || node == NONE)
				continue;
			ns[node] += (double)value.amount;
			all_ns += (double)value.amount;
		}
	}
	return all_ns;
}

static void fold(struct call_tree *tree, const struct profile *profile, const GArray *threads,
		 const uint8_t *callees)
{
	int count = (int)tree->nodes->len;
	g_autofree double *ns = g_new0(double, count + 1);
	g_autofree uint8_t *children = g_new0(uint8_t, count + 1);
	double minor_ns = MINOR_SHARE * find_passed(tree, profile, threads, callees, ns);
	for (int id = count; id--;) {
		int parent = call_node_at(tree, id)->parent;
		tree->is_folded[id] = children[id] == 1 && ns[id] < minor_ns;
		count_child(children, parent);
		if (parent != NONE)
			ns[parent] += ns[id];
	}
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++)
		if (!tree->is_passed[id] && tree->last_nodes[id] != NONE)
			tree->is_folded[tree->last_nodes[id]] = false;
}

void call_tree_init(struct call_tree *tree, const struct profile *profile, const GArray *threads)
{
	int contexts = profile_count(profile, TABLE_CONTEXTS);
	*tree = (struct call_tree){g_array_new(FALSE, FALSE, sizeof(struct call_node)),
				   .last_nodes = g_new0(int, contexts + 1),
				   .is_passed = g_new0(bool, contexts + 1)};
	g_autofree uint8_t *callees = g_new0(uint8_t, contexts + 1);
	for (int id = 0; id < contexts; id++)
		count_child(callees, attribution_parent(profile, id));
	add_nodes(tree, profile, callees);
	tree->is_folded = g_new0(bool, tree->nodes->len + 1);
	// Counts are shared out among call paths context by context.
	if (contexts >= FEWEST_CONTEXTS_TO_FOLD && !run_of(profile)->counting)
		fold(tree, profile, threads, callees);
}

void call_tree_deinit(struct call_tree *tree)
{
	g_array_unref(tree->nodes);
	g_free(tree->is_folded);
	g_free(tree->last_nodes);
	g_free(tree->is_passed);
}
