#include "symbolize/loop_lines.h"

void loop_lines_assign(const struct loop_forest *forest, const struct code_source *source)
{
	const struct flow_graph *graph = forest->graph;
	for (size_t i = 0; i < forest->loops->len; i++) {
		struct machine_loop *loop = forest->loops->pdata[i];
		int last = g_array_index(loop->blocks, int, loop->blocks->len - 1);
		struct line_row row =
			lines_find(source->routines->lines, source->unit,
				   graph->instructions[graph->blocks[last].last].address);
		loop->code.file = row.file;
		loop->code.line = loop->code.end_line = row.line;
	}
}
