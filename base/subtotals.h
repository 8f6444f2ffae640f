// Sums over the subtrees of a tree of which few nodes are in use at a time. Each node is visited
// once, however deep the tree is.
#pragma once

#include "base/none.h"

#include <glib.h>
#include <stdbool.h>

struct subtotals {
	const int *parents; // NONE at a root
	double *values;
	int *listed, count; // the nodes in use, parents first
	bool *is_listed;
};

static inline struct subtotals subtotals_create(const int *parents, int count)
{
	return (struct subtotals){parents, g_new0(double, count + 1), g_new(int, count + 1), 0,
				  g_new0(bool, count + 1)};
}

static inline void subtotals_destroy(struct subtotals *tree)
{
	g_free(tree->values);
	g_free(tree->listed);
	g_free(tree->is_listed);
}

static inline void subtotals_add(struct subtotals *tree, int node, double value)
{
	int first = tree->count;
	tree->values[node] += value;
	for (int id = node; id != NONE && !tree->is_listed[id]; id = tree->parents[id])
		tree->count++;
	for (int at = tree->count; at-- > first; node = tree->parents[node]) {
		tree->listed[at] = node;
		tree->is_listed[node] = true;
	}
}

// Once all is added: makes each value that of the node's whole subtree.
static inline void subtotals_sum(struct subtotals *tree)
{
	for (int i = tree->count; i--;)
		if (tree->parents[tree->listed[i]] != NONE)
			tree->values[tree->parents[tree->listed[i]]] +=
				tree->values[tree->listed[i]];
}

static inline void subtotals_reset(struct subtotals *tree)
{
	for (int i = 0; i < tree->count; i++) {
		tree->values[tree->listed[i]] = 0;
		tree->is_listed[tree->listed[i]] = false;
	}
	tree->count = 0;
}
