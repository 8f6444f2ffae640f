// Each strongly connected component is a loop; without the edges that start it again, it falls into
// its inner loops. Where loops have one entry these are the natural loops. gcc's jump threading
// also leaves outer loops with several entries, which no block dominates.
#include "symbolize/loops/nest.h"

enum {
	// Deeper nests come from generated state machines; their inner levels count as one.
	MAX_DEPTH = 32,
	SEVERAL_ENTRIES = -2,
};

struct node {
	int order, low; // Tarjan's numbers; 0 until visited
	int next_edge;
	int component; // one of its blocks; NONE while on the stack
	int entry;     // the entry of its component that leads here, NONE or SEVERAL_ENTRIES
	bool is_entry;
	// In the node that stands for a component:
	int entry_count;
	bool has_cycle;
	struct machine_loop *loop;
};

struct search {
	struct loop_forest *forest;
	struct node *nodes;
	int *roots; // for each block, where the search that first reached it began
	int *path, *stack;
	int path_length, stack_length, visited;
};

static void enter(struct search *search, int block, int root)
{
	search->visited++;
	search->nodes[block] = (struct node){
		.order = search->visited, .low = search->visited, .component = NONE, .entry = NONE};
	search->path[search->path_length++] = search->stack[search->stack_length++] = block;
	if (!search->forest->loops->len)
		search->roots[block] = root;
}

static void leave(struct search *search)
{
	int block = search->path[--search->path_length];
	struct node *node = &search->nodes[block];
	while (node->low == node->order && node->component == NONE)
		search->nodes[search->stack[--search->stack_length]].component = block;
	if (search->path_length) {
		struct node *caller = &search->nodes[search->path[search->path_length - 1]];
		caller->low = MIN(caller->low, node->low);
	}
}

static void find_components_from(struct search *search, int root)
{
	const struct flow_graph *graph = search->forest->graph;
	enter(search, root, root);
	while (search->path_length) {
		int at = search->path[search->path_length - 1];
		struct node *node = &search->nodes[at];
		if (graph->blocks[at].first_edge + node->next_edge == graph->blocks[at].end_edge) {
			leave(search);
			continue;
		}
		int edge = graph->blocks[at].first_edge + node->next_edge++;
		const struct node *next = &search->nodes[graph->edges[edge]];
		if (search->forest->repeated[edge])
			continue;
		if (!next->order)
			enter(search, graph->edges[edge], root);
		else if (next->component == NONE)
			node->low = MIN(node->low, next->order);
	}
}

static bool stays_inside(const struct search *search, int from, int edge)
{
	return !search->forest->repeated[edge] &&
	       search->nodes[from].component ==
		       search->nodes[search->forest->graph->edges[edge]].component;
}

// Padding, exception handlers and code that only a cold part reaches make no entries.
static void find_entries(struct search *search)
{
	const struct flow_graph *graph = search->forest->graph;
	for (int i = 0; i < graph->block_count; i++) {
		struct node *node = &search->nodes[i];
		node->is_entry |= search->roots[i] == i;
		for_each_edge (edge, graph, i) {
			int to = graph->edges[edge];
			search->nodes[node->component].has_cycle |= stays_inside(search, i, edge);
			search->nodes[to].is_entry |=
				node->component != search->nodes[to].component &&
				search->roots[i] == search->roots[to];
		}
	}
}

static void spread_entries(struct search *search)
{
	const struct flow_graph *graph = search->forest->graph;
	int count = 0; // a block is queued at most twice, as its entry changes at most twice
	for (int i = 0; i < graph->block_count; i++)
		if (search->nodes[i].is_entry) {
			search->nodes[i].entry = search->stack[count++] = i;
			search->nodes[search->nodes[i].component].entry_count++;
		}
	while (count) {
		int from = search->stack[--count], entry = search->nodes[from].entry;
		for_each_edge (edge, graph, from) {
			struct node *to = &search->nodes[graph->edges[edge]];
			if (!stays_inside(search, from, edge) || to->is_entry ||
			    to->entry == entry || to->entry == SEVERAL_ENTRIES)
				continue;
			to->entry = to->entry == NONE ? entry : SEVERAL_ENTRIES;
			search->stack[count++] = graph->edges[edge];
		}
	}
}

static struct machine_loop *add_loop(struct loop_forest *forest, struct machine_loop *parent)
{
	struct machine_loop *loop = g_new0(struct machine_loop, 1);
	loop->parent = parent;
	loop->inner = g_ptr_array_new();
	loop->blocks = g_array_new(FALSE, FALSE, sizeof(int));
	loop->code.depth = parent ? parent->code.depth + 1 : 1;
	if (parent)
		g_ptr_array_add(parent->inner, loop);
	g_ptr_array_add(forest->loops, loop);
	return loop;
}

static void add_to_loop(struct search *search, int block, struct node *component)
{
	struct loop_forest *forest = search->forest;
	const struct flow_graph *graph = forest->graph;
	if (!component->loop)
		component->loop = add_loop(forest, forest->innermost[block]);
	forest->innermost[block] = component->loop;
	g_array_append_val(component->loop->blocks, block);
	// Where there are several entries, a cycle that one of them dominates is an inner loop.
	for_each_edge (edge, graph, block) {
		int to = graph->edges[edge];
		if (stays_inside(search, block, edge) && search->nodes[to].is_entry &&
		    (component->entry_count == 1 || search->nodes[block].entry != to))
			forest->repeated[edge] = component->loop;
	}
}

// Adds the loops of the next depth, and tells whether there were any.
static bool add_level(struct search *search)
{
	int count = search->forest->graph->block_count;
	unsigned known = search->forest->loops->len;
	for (int i = 0; i < count; i++)
		search->nodes[i].order = 0;
	for (int i = 0; i < count; i++)
		if (!search->nodes[i].order)
			find_components_from(search, i);
	find_entries(search);
	spread_entries(search);
	for (int i = 0; i < count; i++) {
		struct node *component = &search->nodes[search->nodes[i].component];
		if (component->has_cycle)
			add_to_loop(search, i, component);
	}
	return search->forest->loops->len > known;
}

static void machine_loop_destroy(void *data)
{
	struct machine_loop *loop = data;
	g_ptr_array_unref(loop->inner);
	g_array_unref(loop->blocks);
	g_free(loop);
}

void loop_forest_init(struct loop_forest *forest, const struct flow_graph *graph)
{
	int count = graph->block_count;
	*forest = (struct loop_forest){
		.graph = graph,
		.loops = g_ptr_array_new_with_free_func(machine_loop_destroy),
		.innermost = g_new0(struct machine_loop *, count),
		.repeated = g_new0(struct machine_loop *, graph->edge_count),
	};
	g_autofree struct node *nodes = g_new0(struct node, count);
	g_autofree int *roots = g_new0(int, count), *path = g_new0(int, count),
		       *stack = g_new0(int, 2 * count);
	struct search search = {forest, nodes, roots, path, .stack = stack};
	for (int depth = 1; depth <= MAX_DEPTH && add_level(&search); depth++)
		;
}

void loop_forest_deinit(struct loop_forest *forest)
{
	g_ptr_array_unref(forest->loops);
	g_free(forest->innermost);
	g_free(forest->repeated);
}
