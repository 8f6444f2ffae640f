// The basic blocks of one piece of code, the edges between them, and the loops that they form.
#pragma once

#include "symbolize/noreturn.h"

enum {
	NO_BLOCK = -1
};

struct block {
	int first, last;            // indices of instructions
	int first_edge, edge_count; // its successors, in the graph's `edges`
	bool leaves;                // it may also jump out of the piece
	bool is_header;             // of a loop
	int header; // of the innermost loop around it, not counting the one it heads; or NO_BLOCK
};

struct flow_graph {
	struct instruction *instructions;
	int instruction_count;
	struct block *blocks; // in address order
	int block_count;
	int *edges;
};

void flow_graph_init(struct flow_graph *graph, struct noreturn *noreturn, uint64_t start,
		     uint64_t end);
void flow_graph_deinit(struct flow_graph *graph);

// Sets `is_header` and `header` in every block.
void flow_graph_find_loops(struct flow_graph *graph);
