// The call tree of functions that the contexts make, and which of both need no sums of their own.
// Deep stacks that all differ make a million contexts, nearly all of which only lead to one other.
#pragma once

#include "profile/profile.h"

struct call_node {
	int parent, function, inlined;
};

struct call_tree {
	GArray *nodes;   // parents first
	bool *is_folded; // by node (profile/tree_nodes.h)
	// By context.
	int *last_nodes; // that of its innermost frame; NONE for start-up code
	bool *is_passed; // it has one child, and none of the threads has a value there
};

void call_tree_init(struct call_tree *tree, const struct profile *profile, const GArray *threads);
void call_tree_deinit(struct call_tree *tree);

static inline const struct call_node *call_node_at(const struct call_tree *tree, int id)
{
	return &g_array_index(tree->nodes, struct call_node, id);
}
