#include "symbolize/loops.h"

#include "symbolize/loop_lines.h"

enum {
	// A larger piece is a stripped file without unwind tables, not one function.
	MAX_PIECE_SIZE = 4 << 20,
	// Deeper nests come from generated state machines; their inner levels count as one.
	MAX_DEPTH = 32,
};

static struct machine_loop *add_loop(struct loop_forest *forest, int header,
				     struct machine_loop *parent)
{
	if (parent && parent->code.depth == MAX_DEPTH)
		return parent;
	struct machine_loop *loop = g_new0(struct machine_loop, 1);
	loop->parent = parent;
	if (parent)
		parent->has_inner = true;
	loop->header = header;
	loop->blocks = g_array_new(FALSE, FALSE, sizeof(int));
	loop->code.depth = parent ? parent->code.depth + 1 : 1;
	g_ptr_array_add(forest->loops, loop);
	return loop;
}

// The loop that a header heads, made after any around it that are not there yet.
static struct machine_loop *loop_headed_by(struct loop_forest *forest, int header)
{
	const struct block *blocks = forest->graph->blocks;
	GSList *missing = NULL;
	for (; header != NO_BLOCK && !forest->innermost[header]; header = blocks[header].header)
		missing = g_slist_prepend(missing, GINT_TO_POINTER(header));
	struct machine_loop *loop = header == NO_BLOCK ? NULL : forest->innermost[header];
	for (; missing; missing = g_slist_delete_link(missing, missing)) {
		header = GPOINTER_TO_INT(missing->data);
		loop = forest->innermost[header] = add_loop(forest, header, loop);
	}
	return loop;
}

static struct range block_range(const struct flow_graph *graph, int block)
{
	const struct instruction *first = &graph->instructions[graph->blocks[block].first];
	const struct instruction *last = &graph->instructions[graph->blocks[block].last];
	return (struct range){.start = first->address, .end = last->address + last->size};
}

static void gather_blocks(struct loop_forest *forest)
{
	const struct flow_graph *graph = forest->graph;
	for (int i = 0; i < graph->block_count; i++) {
		const struct block *block = &graph->blocks[i];
		struct range range = block_range(graph, i);
		forest->innermost[i] = loop_headed_by(forest, block->is_header ? i : block->header);
		for (struct machine_loop *loop = forest->innermost[i]; loop; loop = loop->parent) {
			if (!loop->blocks->len)
				loop->code.start = range.start;
			loop->code.end = range.end;
			g_array_append_val(loop->blocks, i);
		}
	}
}

// A compiler may turn one loop with two ways round into two nested ones, with the same test.
static bool repeats_parent(const struct machine_loop *loop)
{
	const struct machine_loop *parent = loop->parent;
	return parent && loop->column && loop->column == parent->column &&
	       loop->holder == parent->holder && loop->code.file == parent->code.file &&
	       loop->code.line == parent->code.line;
}

static void publish(struct loops *loops, const struct loop_forest *forest)
{
	g_autoptr(GHashTable) published = g_hash_table_new(NULL, NULL);
	for (size_t i = 0; i < forest->loops->len; i++) {
		struct machine_loop *loop = forest->loops->pdata[i];
		struct code_loop *parent = g_hash_table_lookup(published, loop->parent);
		struct code_loop *code = parent;
		if (!repeats_parent(loop)) {
			code = g_new(struct code_loop, 1);
			*code = loop->code;
			code->parent = parent;
			code->depth = parent ? parent->depth + 1 : 1;
			g_ptr_array_add(loops->all, code);
		}
		g_hash_table_insert(published, loop, code);
	}
	for (int i = 0; i < forest->graph->block_count; i++) {
		struct range range = block_range(forest->graph, i);
		if (forest->innermost[i])
			range_map_add(loops->by_address, range.start, range.end,
				      g_hash_table_lookup(published, forest->innermost[i]));
	}
	range_map_seal(loops->by_address);
}

static void machine_loop_destroy(void *data)
{
	struct machine_loop *loop = data;
	g_array_unref(loop->blocks);
	g_free(loop);
}

struct loops *loops_create(struct noreturn *noreturn, const struct piece *piece,
			   const struct code_source *source)
{
	struct loops *loops = g_new(struct loops, 1);
	*loops = (struct loops){g_ptr_array_new_with_free_func(g_free), range_map_create()};
	if (piece->stub || piece->end - piece->start > MAX_PIECE_SIZE)
		return loops;

	struct flow_graph graph;
	flow_graph_init(&graph, noreturn, piece->start, piece->end);
	flow_graph_find_loops(&graph);
	g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(machine_loop_destroy);
	g_autofree struct machine_loop **innermost =
		g_new0(struct machine_loop *, graph.block_count);
	struct loop_forest forest = {&graph, found, innermost};
	gather_blocks(&forest);
	if (found->len && source->unit)
		loop_lines_assign(&forest, source);
	publish(loops, &forest);
	flow_graph_deinit(&graph);
	return loops;
}

void loops_destroy(struct loops *loops)
{
	if (!loops)
		return;
	g_ptr_array_unref(loops->all);
	g_array_unref(loops->by_address);
	g_free(loops);
}

const struct code_loop *loops_find(const struct loops *loops, uint64_t address)
{
	const struct range *range = range_map_find(loops->by_address, address);
	return range ? range->value : NULL;
}
