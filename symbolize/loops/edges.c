#include "symbolize/loops/edges.h"

struct finder {
	const struct loop_forest *forest;
	GHashTable *published;
	const struct elf_file *file;
	GArray *edges;
};

static void add(struct finder *finder, const struct machine_loop *loop, struct loop_edge edge,
		enum edge_role role)
{
	edge.loop = g_hash_table_lookup(finder->published, loop);
	edge.role = role;
	// A nest that stands for one source loop is entered only from outside.
	if (role != EDGE_ENTERS ||
	    edge.loop != g_hash_table_lookup(finder->published, loop->parent))
		g_array_append_val(finder->edges, edge);
}

static struct loop_edge edge_of(const struct flow_graph *graph, int from, int edge)
{
	const struct instruction *last = &graph->instructions[graph->blocks[from].last];
	enum edge_way way = EDGE_ALWAYS;
	if (last->flow == FLOW_BRANCH) // the way on is a block's last edge
		way = edge + 1 == graph->blocks[from].end_edge && graph->edges[edge] == from + 1
			      ? EDGE_NOT_TAKEN
			      : EDGE_TAKEN;
	else if (last->flow == FLOW_JUMP && !last->target)
		way = EDGE_INDIRECT;
	return (struct loop_edge){.address = last->address, .way = way};
}

static bool has_effect(const struct finder *finder, const struct instruction *instruction)
{
	struct operation operation;
	return !decode_operation(finder->file, instruction->address, &operation) ||
	       operation.flops || operation.stored;
}

// Unoptimised code tests at the top, and so reaches the loop's head once more than it has trips.
static bool only_tests(const struct finder *finder, const struct machine_loop *loop, int head)
{
	const struct flow_graph *graph = finder->forest->graph;
	bool rest_has_effect = false;
	for (guint i = 0; i < loop->blocks->len; i++) {
		int block = g_array_index(loop->blocks, int, i);
		for (int at = graph->blocks[block].first;
		     at <= graph->blocks[block].last && (block == head || !rest_has_effect); at++) {
			bool effect = has_effect(finder, &graph->instructions[at]);
			if (effect && block == head)
				return false;
			rest_has_effect |= effect;
		}
	}
	return rest_has_effect;
}

static void add_edges_from(struct finder *finder, int from, bool is_head)
{
	const struct loop_forest *forest = finder->forest;
	const struct flow_graph *graph = forest->graph;
	const struct machine_loop *own = forest->innermost[from];
	for_each_edge (i, graph, from) {
		struct loop_edge edge = edge_of(graph, from, i);
		int to = graph->edges[i];
		if (forest->repeated[i])
			add(finder, forest->repeated[i], edge, EDGE_REPEATS);
		for (const struct machine_loop *loop = forest->innermost[to]; loop;
		     loop = loop->parent)
			if (!loop_holds(forest, loop, from))
				add(finder, loop, edge, EDGE_ENTERS);
		if (is_head && !loop_holds(forest, own, to) && only_tests(finder, own, from))
			add(finder, own, edge, EDGE_FAILS_TEST);
	}
}

GArray *loop_edges_find(const struct loop_forest *forest, GHashTable *published,
			const struct elf_file *file)
{
	const struct flow_graph *graph = forest->graph;
	struct finder finder = {forest, published, file,
				g_array_new(FALSE, FALSE, sizeof(struct loop_edge))};
	if (!forest->loops->len)
		return finder.edges;
	g_autofree bool *is_head = g_new0(bool, graph->block_count);
	for (int i = 0; i < graph->edge_count; i++)
		is_head[graph->edges[i]] |=
			forest->repeated[i] &&
			forest->repeated[i] == forest->innermost[graph->edges[i]];
	for (int block = 0; block < graph->block_count; block++)
		add_edges_from(&finder, block, is_head[block]);
	for (const struct machine_loop *loop = forest->innermost[0]; loop; loop = loop->parent)
		add(&finder, loop,
		    (struct loop_edge){.address = graph->instructions->address,
				       .way = EDGE_FROM_CALLER},
		    EDGE_ENTERS);
	return finder.edges;
}
