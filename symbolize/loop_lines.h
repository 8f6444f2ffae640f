// Gives each loop of the machine code the lines of the source loop that it came from.
#pragma once

#include "symbolize/loops.h"

struct machine_loop {
	struct code_loop code;
	struct machine_loop *parent;
	int header;
	bool has_inner;
	GArray *blocks;             // as int, with those of inner loops, in address order
	const struct scope *holder; // the function or inlined call whose source has the loop
	int column;                 // of its test, if that is on its first line; else 0
};

struct loop_forest {
	const struct flow_graph *graph;
	GPtrArray *loops;                // struct machine_loop, each after its parent
	struct machine_loop **innermost; // for each block; NULL outside all loops
};

void loop_lines_assign(const struct loop_forest *forest, const struct code_source *source);
