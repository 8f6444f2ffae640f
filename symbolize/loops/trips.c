#include "symbolize/loops/trips.h"

#include "base/arrays.h"

static void free_trip(void *item)
{
	struct code_trip *trip = item;
	g_array_unref(trip->steps);
	g_array_unref(trip->other_steps);
	g_ptr_array_unref(trip->calls);
	g_ptr_array_unref(trip->other_calls);
	g_ptr_array_unref(trip->exit_calls);
	g_free(trip);
}

void trips_init(struct trips *trips)
{
	trips->by_loop = g_hash_table_new_full(NULL, NULL, NULL, free_trip);
	trips->by_block = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

void trips_deinit(struct trips *trips)
{
	g_hash_table_unref(trips->by_loop);
	g_hash_table_unref(trips->by_block);
}

static int block_at(const struct flow_graph *graph, uint64_t address)
{
	if (!graph)
		return NONE;
	int block = (int)count_leading_in(graph->blocks, graph->block_count,
					  graph->instructions[item->first].address <= address) -
		    1;
	const struct instruction *last =
		block == NONE ? NULL : &graph->instructions[graph->blocks[block].last];
	return last && address < last->address + last->size ? block : NONE;
}

static GArray *new_steps(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct code_step));
}

static void append_steps(GArray *steps, const struct trips *trips, const struct flow_graph *graph,
			 int block)
{
	for (int i = graph->blocks[block].first; i <= graph->blocks[block].last; i++) {
		struct code_step step = {.address = graph->instructions[i].address};
		if (decode_operation(trips->file, step.address, &step.operation))
			g_array_append_val(steps, step);
	}
}

static int head_of(const struct loop_forest *forest, const struct machine_loop *loop)
{
	for_each (const int, block, loop->blocks)
		for_each_edge (edge, forest->graph, *block)
			if (forest->repeated[edge] == loop)
				return forest->graph->edges[edge];
	return g_array_index(loop->blocks, int, 0);
}

// The blocks of the shortest way from the loop's head to an edge that repeats it.
static GArray *shortest_way(const struct loop_forest *forest, const struct machine_loop *loop)
{
	const struct flow_graph *graph = forest->graph;
	g_autofree int *before = g_new0(int, graph->block_count), // block + 1
		*queue = g_new(int, graph->block_count);
	int head = head_of(forest, loop), last = NONE;
	queue[0] = head;
	for (int at = 0, count = 1; at < count && last == NONE; at++)
		for_each_edge (edge, graph, queue[at]) {
			int to = graph->edges[edge];
			if (forest->repeated[edge] == loop) {
				last = queue[at];
			} else if (to != head && !before[to] && loop_holds(forest, loop, to)) {
				before[to] = queue[at] + 1;
				queue[count++] = to;
			}
		}
	GArray *way = g_array_new(FALSE, FALSE, sizeof(int));
	for (; last != NONE; last = before[last] - 1)
		g_array_prepend_val(way, last);
	return way;
}

// Leaves in the way only the blocks that no other way passes by.
static void keep_unavoidable(GArray *way, const struct loop_forest *forest,
			     const struct machine_loop *loop)
{
	const struct flow_graph *graph = forest->graph;
	const int seen = -1;
	g_autofree int *position = g_new0(int, graph->block_count), // from 1, or `seen`
		*stack = g_new(int, graph->block_count);
	int *blocks = (int *)way->data, length = (int)way->len, farthest = 0, kept = 0;
	for (int i = 0; i < length; i++)
		position[blocks[i]] = i + 1;
	for (int i = 0; i < length; i++) {
		stack[0] = blocks[i];
		if (farthest <= i + 1)
			blocks[kept++] = blocks[i];
		for (int count = 1; count;) {
			int from = stack[--count];
			for_each_edge (edge, graph, from) {
				int to = graph->edges[edge];
				farthest = MAX(farthest, forest->repeated[edge] == loop
								 ? length + 1
								 : position[to]);
				if (!position[to] && loop_holds(forest, loop, to)) {
					position[to] = seen;
					stack[count++] = to;
				}
			}
		}
	}
	g_array_set_size(way, kept);
}

// A failed check goes to code that only reports it, often in a cold part.
static void add_exit_call(struct code_trip *trip, const struct trips *trips, uint64_t address,
			  int jumps_left)
{
	const uint64_t farthest = 96;
	const struct range *section = range_map_find(trips->file->code, address);
	if (!section)
		return;
	g_autoptr(GArray) code =
		decode_range(trips->file, address, MIN(address + farthest, section->end));
	for_each (const struct instruction, at, code) {
		if (at->flow == FLOW_CALL)
			g_ptr_array_add(trip->exit_calls,
					(void *)trips->callee_name(trips->binary, at));
		else if (at->flow == FLOW_JUMP && jumps_left)
			add_exit_call(trip, trips, at->target, jumps_left - 1);
		if (at->flow != FLOW_NEXT)
			return;
	}
}

static void add_calls(struct code_trip *trip, const struct trips *trips,
		      const struct loop_forest *forest, int block)
{
	const struct flow_graph *graph = forest->graph;
	const struct instruction *last = &graph->instructions[graph->blocks[block].last];
	for (const struct instruction *at = &graph->instructions[graph->blocks[block].first];
	     at <= last; at++)
		if (at->flow == FLOW_CALL)
			g_ptr_array_add(
				g_hash_table_contains(trips->by_block, &graph->blocks[block])
					? trip->calls
					: trip->other_calls,
				(void *)trips->callee_name(trips->binary, at));
	const uint64_t ways[] = {last->target, last->address + last->size};
	for (size_t i = 0; last->flow == FLOW_BRANCH && i < G_N_ELEMENTS(ways); i++) {
		int to = block_at(graph, ways[i]);
		if (to == NONE || !forest->innermost[to])
			add_exit_call(trip, trips, ways[i], 1);
	}
}

static struct code_trip *describe(struct trips *trips, const struct loop_forest *forest,
				  const struct machine_loop *loop)
{
	const struct flow_graph *graph = forest->graph;
	struct code_trip *trip = g_new(struct code_trip, 1);
	*trip = (struct code_trip){new_steps(),       new_steps(),       g_ptr_array_new(),
				   g_ptr_array_new(), g_ptr_array_new(), !loop->inner->len};
	g_autoptr(GArray) way = shortest_way(forest, loop);
	keep_unavoidable(way, forest, loop);
	for_each (const int, block, way)
		if (forest->innermost[*block] == loop) {
			append_steps(trip->steps, trips, graph, *block);
			g_hash_table_insert(trips->by_block, &graph->blocks[*block],
					    g_array_ref(trip->steps));
		}
	for_each (const int, block, loop->blocks) {
		if (forest->innermost[*block] != loop)
			continue;
		add_calls(trip, trips, forest, *block);
		if (!g_hash_table_contains(trips->by_block, &graph->blocks[*block]))
			append_steps(trip->other_steps, trips, graph, *block);
	}
	return trip;
}

const struct code_trip *trips_find(struct trips *trips, const struct loop_forest *forest,
				   uint64_t address)
{
	int block = block_at(forest->graph, address);
	struct machine_loop *loop = block == NONE ? NULL : forest->innermost[block];
	if (loop && !g_hash_table_contains(trips->by_loop, loop))
		g_hash_table_insert(trips->by_loop, loop, describe(trips, forest, loop));
	return g_hash_table_lookup(trips->by_loop, loop);
}

const GArray *trips_find_steps(struct trips *trips, const struct loop_forest *forest,
			       uint64_t address)
{
	int block = block_at(forest->graph, address);
	if (block == NONE)
		return NULL;
	trips_find(trips, forest, address);
	GArray *steps = g_hash_table_lookup(trips->by_block, &forest->graph->blocks[block]);
	if (!steps) {
		steps = new_steps();
		append_steps(steps, trips, forest->graph, block);
		g_hash_table_insert(trips->by_block, &forest->graph->blocks[block], steps);
	}
	return steps;
}
