// The loops of a flow graph and their nesting.
#pragma once

#include "symbolize/loops/flow_graph.h"
#include "symbolize/symbolize.h"

struct machine_loop {
	struct code_loop code;
	struct machine_loop *parent;
	GPtrArray *inner; // the loops directly inside it
	GArray *blocks;   // as int, with those of inner loops, in address order

	// Known only with its lines:
	const struct scope *holder; // the function or inlined call whose source has the loop
	bool is_statement;          // the source shows a loop statement on its first line
	bool is_directive;          // its test is an OpenMP directive's, as when it fetches chunks
	int column;                 // of its test, if that is on its first line; else 0
};

struct loop_forest {
	const struct flow_graph *graph;
	GPtrArray *loops;                // struct machine_loop, by depth and then by address
	struct machine_loop **innermost; // for each block; NULL outside all loops
	struct machine_loop **repeated;  // for each edge, the loop that it starts again, or NULL
};

void loop_forest_init(struct loop_forest *forest, const struct flow_graph *graph);
void loop_forest_deinit(struct loop_forest *forest);

static inline bool loop_holds(const struct loop_forest *forest, const struct machine_loop *loop,
			      int block)
{
	const struct machine_loop *around = forest->innermost[block];
	while (around && around != loop)
		around = around->parent;
	return around;
}
