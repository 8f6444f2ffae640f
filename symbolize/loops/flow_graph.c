#include "symbolize/loops/flow_graph.h"

#include <stdlib.h>
#include <string.h>

enum {
	MAX_TABLE_ENTRIES = 4096,
};

struct builder {
	struct flow_graph *graph;
	struct noreturn *noreturn;
	GHashTable *tables; // the addresses at which jump tables start
	bool *is_target;    // for each instruction
	int *block_of;      // for each instruction
};

DEFINE_ORDER(by_address, struct instruction, item->address)

static int index_at(const struct flow_graph *graph, uint64_t address)
{
	const struct instruction *found =
		bsearch(&(struct instruction){.address = address}, graph->instructions,
			graph->instruction_count, sizeof *found, by_address);
	return found ? (int)(found - graph->instructions) : NONE;
}

static uint64_t table_entry(const struct elf_file *file, const struct jump_table *table,
			    uint64_t place)
{
	const uint8_t *bytes = elf_file_bytes(file, place, table->entry_size);
	if (!bytes)
		return 0;
	uint64_t entry = 0, sign = (uint64_t)table->is_signed << (8 * table->entry_size - 1);
	memcpy(&entry, bytes, table->entry_size);
	return table->base + (((GUINT64_FROM_LE(entry) ^ sign) - sign) << table->shift);
}

// A table of unknown length ends at the next table, or at an entry that points at no code.
static void add_table_targets(const struct builder *builder, const struct jump_table *table,
			      GArray *targets)
{
	const struct elf_file *file = builder->noreturn->symbols->file;
	uint32_t count = table->count ? MIN(table->count, MAX_TABLE_ENTRIES) : MAX_TABLE_ENTRIES;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t place = table->address + i * table->entry_size;
		uint64_t address = table_entry(file, table, place);
		if ((i && g_hash_table_contains(builder->tables, GSIZE_TO_POINTER(place))) ||
		    !range_map_find(file->code, address))
			return;
		int target = index_at(builder->graph, address);
		if (target != NONE)
			g_array_append_val(targets, target);
	}
}

// Appends the indices of the instructions in this piece that `jump` may go to.
static void add_targets(const struct builder *builder, const struct instruction *jump,
			GArray *targets)
{
	if (jump->flow != FLOW_BRANCH && jump->flow != FLOW_JUMP)
		return;
	int target = index_at(builder->graph, jump->target);
	if (target != NONE)
		g_array_append_val(targets, target);
	else if (jump->table.address)
		add_table_targets(builder, &jump->table, targets);
}

static void mark_targets(struct builder *builder)
{
	const struct flow_graph *graph = builder->graph;
	for (int i = 0; i < graph->instruction_count; i++)
		if (graph->instructions[i].table.address)
			g_hash_table_add(builder->tables,
					 GSIZE_TO_POINTER(graph->instructions[i].table.address));
	g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(int));
	for (int i = 0; i < graph->instruction_count; i++) {
		add_targets(builder, &graph->instructions[i], g_array_set_size(targets, 0));
		for_each (const int, target, targets)
			builder->is_target[*target] = true;
	}
}

// Code that nothing jumps to shows that the call before it returns, so few callees need a look.
static void end_flow_at_noreturn_calls(struct builder *builder)
{
	const struct flow_graph *graph = builder->graph;
	for (int i = 0; i + 1 < graph->instruction_count; i++) {
		struct instruction *call = &graph->instructions[i];
		if (call->flow == FLOW_CALL && (builder->is_target[i + 1] || call[1].is_padding) &&
		    noreturn_call(builder->noreturn, call))
			call->flow = FLOW_TRAP;
	}
}

static bool goes_on(const struct instruction *instruction)
{
	return instruction->flow == FLOW_NEXT || instruction->flow == FLOW_CALL;
}

static void cut_blocks(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	GArray *blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
	for (int i = 0; i < graph->instruction_count; i++) {
		struct block block = {.first = i};
		if (i == 0 || builder->is_target[i] || !goes_on(&graph->instructions[i - 1]))
			g_array_append_val(blocks, block);
		builder->block_of[i] = (int)blocks->len - 1;
		g_array_index(blocks, struct block, blocks->len - 1).last = i;
	}
	graph->block_count = (int)blocks->len;
	graph->blocks = (struct block *)g_array_free(blocks, FALSE);
}

static void link_blocks(struct builder *builder)
{
	struct flow_graph *graph = builder->graph;
	GArray *edges = g_array_new(FALSE, FALSE, sizeof(int));
	for (int i = 0; i < graph->block_count; i++) {
		struct block *block = &graph->blocks[i];
		const struct instruction *last = &graph->instructions[block->last];
		int next = block->last + 1;
		block->first_edge = (int)edges->len;
		add_targets(builder, last, edges);
		block->leaves = last->target && last->flow != FLOW_CALL &&
				(int)edges->len == block->first_edge;
		if ((goes_on(last) || last->flow == FLOW_BRANCH) && next < graph->instruction_count)
			g_array_append_val(edges, next);
		block->end_edge = (int)edges->len;
	}
	for_each (int, edge, edges)
		*edge = builder->block_of[*edge];
	graph->edge_count = (int)edges->len;
	graph->edges = (int *)g_array_free(edges, FALSE);
}

void flow_graph_init(struct flow_graph *graph, struct noreturn *noreturn, uint64_t start,
		     uint64_t end)
{
	GArray *code = decode_range(noreturn->symbols->file, start, end);
	*graph = (struct flow_graph){.instruction_count = (int)code->len};
	graph->instructions = (struct instruction *)g_array_free(code, FALSE);

	g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
	g_autofree bool *is_target = g_new0(bool, graph->instruction_count);
	g_autofree int *block_of = g_new(int, graph->instruction_count);
	struct builder builder = {graph, noreturn, tables, is_target, block_of};
	mark_targets(&builder);
	end_flow_at_noreturn_calls(&builder);
	cut_blocks(&builder);
	link_blocks(&builder);
}

void flow_graph_deinit(struct flow_graph *graph)
{
	g_free(graph->instructions);
	g_free(graph->blocks);
	g_free(graph->edges);
}
