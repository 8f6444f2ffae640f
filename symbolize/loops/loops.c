#include "symbolize/loops/loops.h"

#include "symbolize/loops/edges.h"
#include "symbolize/loops/lines.h"
#include "symbolize/loops/owners.h"

enum {
	// A larger piece is a stripped file without unwind tables, not one function.
	MAX_PIECE_SIZE = 4 << 20
};

static struct range block_range(const struct flow_graph *graph, int block)
{
	const struct instruction *first = &graph->instructions[graph->blocks[block].first];
	const struct instruction *last = &graph->instructions[graph->blocks[block].last];
	return (struct range){.start = first->address, .end = last->address + last->size};
}

// A compiler may turn a loop with two ways round, or one that is shared out in chunks, into a nest.
static bool repeats_parent(const struct machine_loop *loop)
{
	const struct machine_loop *parent = loop->parent;
	if (!parent || loop->holder != parent->holder || loop->code.file != parent->code.file ||
	    loop->code.line != parent->code.line)
		return false;
	return loop->column && parent->column ? loop->column == parent->column
					      : parent->is_statement;
}

static void publish(struct loops *loops, const struct loop_forest *forest,
		    const struct elf_file *file)
{
	g_autoptr(GHashTable) published = g_hash_table_new(NULL, NULL);
	for_each_pointer (struct machine_loop, loop, forest->loops) {
		struct code_loop *parent = g_hash_table_lookup(published, loop->parent);
		struct code_loop *code = parent;
		if (!repeats_parent(loop)) {
			code = g_memdup(&loop->code, sizeof *code);
			const int *blocks = (const int *)loop->blocks->data;
			code->start = block_range(forest->graph, blocks[0]).start;
			code->end = block_range(forest->graph, blocks[loop->blocks->len - 1]).end;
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
	loops->edges = loop_edges_find(forest, published, file);
}

struct loops *loops_create(struct noreturn *noreturn, const struct piece *piece,
			   const struct code_source *source)
{
	struct loops *loops = g_new(struct loops, 1);
	*loops = (struct loops){g_ptr_array_new_with_free_func(g_free), range_map_create(),
				.edges = NULL};
	if (piece->stub || piece->end - piece->start > MAX_PIECE_SIZE) {
		loops->edges = g_array_new(FALSE, FALSE, sizeof(struct loop_edge));
		return loops;
	}

	flow_graph_init(&loops->graph, noreturn, piece->start, piece->end);
	loop_forest_init(&loops->forest, &loops->graph);
	if (loops->forest.loops->len && source->unit) {
		loop_lines_assign(&loops->forest, source);
		loop_owners_assign(&loops->forest, source);
	}
	publish(loops, &loops->forest, noreturn->symbols->file);
	return loops;
}

void loops_destroy(struct loops *loops)
{
	if (!loops)
		return;
	g_ptr_array_unref(loops->all);
	g_array_unref(loops->by_address);
	g_array_unref(loops->edges);
	if (loops->forest.graph)
		loop_forest_deinit(&loops->forest);
	flow_graph_deinit(&loops->graph);
	g_free(loops);
}
