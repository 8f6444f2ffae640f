// The basic blocks of one piece of code and the edges between them.
#pragma once

#include "base/none.h"
#include "symbolize/loops/noreturn.h"

struct block {
	int first, last;          // indices of instructions
	int first_edge, end_edge; // its successors, in the graph's `edges`
	bool leaves;              // it may also jump out of the piece
};

struct flow_graph {
	struct instruction *instructions;
	int instruction_count;
	struct block *blocks; // in address order
	int block_count;
	int *edges; // indices of blocks
	int edge_count;
};

#define for_each_edge(edge, graph, block)                                                          \
	for (int edge = (graph)->blocks[block].first_edge;                                         \
	     (edge) < (graph)->blocks[block].end_edge; (edge)++)

void flow_graph_init(struct flow_graph *graph, struct noreturn *noreturn, uint64_t start,
		     uint64_t end);
void flow_graph_deinit(struct flow_graph *graph);
