// The nodes of the call tree that a row of VIEW_TREE stands for. In a very large tree, a minor node
// with no own values and one child has no row, as its figures are that child's. It is folded into
// the next row below.
#pragma once

#include "profile/blob.h"

// A row's `folded` has these, outermost first.
struct folded_node {
	int function, inlined;
};

extern const struct blob_format folded_node_format;

struct tree_nodes {
	const struct row *row; // NULL after the last
	struct cursor folded;
};

struct tree_nodes tree_nodes_begin(const struct row *row);
// Gives each node as a row, outermost first, and so the row itself last. All have its parent.
bool tree_nodes_next(struct tree_nodes *nodes, struct row *node);
int tree_nodes_count(const struct row *row);
// The function of the outermost node; for a row of another view, its own.
int tree_nodes_first_function(const struct row *row);
