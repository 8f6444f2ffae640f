// Finds loops and their nesting in one depth-first search, by the method of Wei, Mao, Zou and Chen
// (2007). Where each loop has one entry these are the natural loops. It also finds the loops with
// several entries that jump threading leaves, which have no dominating header.
#include "symbolize/flow_graph.h"

struct visit {
	bool is_seen;
	int position; // on the current path, from 1; 0 when off it
	int next_edge;
};

struct search {
	struct flow_graph *graph;
	struct visit *visits;
	int *path;
	int length;
};

// Puts `header` into the chain of headers around `block`, which is ordered by position on the path.
static void enclose(struct search *search, int block, int header)
{
	while (header != NO_BLOCK && block != header) {
		int *link = &search->graph->blocks[block].header;
		int present = *link;
		if (present == NO_BLOCK ||
		    search->visits[present].position < search->visits[header].position) {
			*link = header;
			block = header;
			header = present;
		} else {
			block = present;
		}
	}
}

static void enter(struct search *search, int block)
{
	search->path[search->length++] = block;
	search->visits[block] = (struct visit){.is_seen = true, .position = search->length};
}

static void follow_edge(struct search *search, int from, int to)
{
	struct block *blocks = search->graph->blocks;
	if (!search->visits[to].is_seen) {
		enter(search, to);
		return;
	}
	if (search->visits[to].position)
		blocks[to].is_header = true;
	// The edge stays within the innermost loop around its target that is still being searched.
	while (to != NO_BLOCK && !search->visits[to].position)
		to = blocks[to].header;
	enclose(search, from, to);
}

static void search_from(struct search *search, int root)
{
	const struct flow_graph *graph = search->graph;
	enter(search, root);
	while (search->length) {
		int at = search->path[search->length - 1];
		const struct block *block = &graph->blocks[at];
		struct visit *visit = &search->visits[at];
		if (visit->next_edge < block->edge_count) {
			follow_edge(search, at,
				    graph->edges[block->first_edge + visit->next_edge++]);
			continue;
		}
		visit->position = 0;
		if (--search->length)
			enclose(search, search->path[search->length - 1], block->header);
	}
}

void flow_graph_find_loops(struct flow_graph *graph)
{
	g_autofree struct visit *visits = g_new0(struct visit, graph->block_count);
	g_autofree int *path = g_new(int, graph->block_count);
	struct search search = {graph, visits, path, 0};
	// Exception handlers, and code that only a cold part jumps to, are roots of their own.
	for (int i = 0; i < graph->block_count; i++)
		if (!visits[i].is_seen)
			search_from(&search, i);
}
