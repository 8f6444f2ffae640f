// One thread's calling-context tree. Only that thread writes, and the raw writer reads alongside.
// Signal-safe, but not reentrant.
#pragma once

#include "sampler/raw_format.h"
#include "sampler/safe/regions.h"
#include "sampler/safe/walker.h"

struct node {
	uint32_t index, parent;
	uint32_t key; // a raw_node_kind in the low two bits, then which frame, site, mark or metric
	uint32_t count, written_count;
	uint64_t value;
};

struct tree {
	struct pool nodes;
	struct map children;
	uint32_t written_nodes;
	const struct thread_regions *regions; // each has a tree of its own below the root
	// The stack being recorded, innermost first, and the one before it, outermost first.
	// Most of a stack is the same as the last, and then needs no look-up.
	uint32_t stack[RAW_MAX_DEPTH];
	uint32_t last_depth;
	struct {
		uint32_t key;
		struct node *node;
	} last[RAW_MAX_DEPTH + 2];
};

static inline struct node *tree_node(const struct tree *tree, uint32_t index)
{
	return pool_at(&tree->nodes, index, sizeof(struct node));
}

// These return NULL, with the loss counted, at a limit; a NULL parent gives NULL again.
struct node *tree_root(struct tree *tree);
struct node *tree_child(struct tree *tree, struct node *parent, enum raw_node_kind kind,
			uint32_t which);

// Walks to the end and returns the node of the innermost frame. With `from`, frames inside that one
// are left out; if a whole stack lacks it, *from is cleared and all of the stack is kept.
struct node *tree_add_stack(struct tree *tree, struct walker *walker, const struct frame **from);

static inline void cell_add(struct node *cell, uint64_t value)
{
	if (cell) {
		STORE(cell->value, cell->value + value);
		STORE(cell->count, cell->count + 1);
	}
}

static inline void tree_charge(struct tree *tree, struct node *node, enum raw_metric metric,
			       uint64_t value)
{
	cell_add(tree_child(tree, node, RAW_CELL, metric), value);
}
