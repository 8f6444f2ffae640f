// One thread's calling-context tree. Only that thread writes, and the raw writer reads alongside.
// Signal-safe, but not reentrant.
#pragma once

#include "format/raw.h"

#include "sampler/safe/python/stack.h"
#include "sampler/safe/stacks/walker.h"

struct node {
	uint32_t index, parent;
	uint32_t key; // its kind, and which frame, site, mark, metric or construct
	uint32_t count, written_count;
	uint64_t value;
};

static inline uint32_t node_key(enum raw_node_kind kind, uint32_t which)
{
	return which << 3 | kind;
}

static inline enum raw_node_kind node_kind(const struct node *node)
{
	return node->key & 7;
}

static inline uint32_t node_which(const struct node *node)
{
	return node->key >> 3;
}

struct tree {
	struct pool nodes;
	struct map children;
	uint32_t written_nodes;

	// The stack being recorded, innermost first, and the one before it, outermost first.
	// Most of a stack is the same as the last, and then needs no look-up.
	uint32_t stack[RAW_MAX_DEPTH + 1];
	uint32_t depth, last_depth;
	struct {
		uint32_t key;
		struct node *node;
	} last[RAW_MAX_DEPTH + 2];
	struct python_stack python; // of the stack being recorded
};

static inline struct node *tree_node(const struct tree *tree, uint32_t index)
{
	return pool_at(&tree->nodes, index, sizeof(struct node));
}

// These return NULL, with the loss counted, at a limit; a NULL parent gives NULL again.
struct node *tree_root(struct tree *tree);
struct node *tree_child(struct tree *tree, struct node *parent, enum raw_node_kind kind,
			uint32_t which);

// A stack is pushed from the inside out, and then added. Past RAW_MAX_DEPTH it is marked as cut.
void tree_push(struct tree *tree, enum raw_node_kind kind, uint32_t which);
// Whether the last push was a mark for missing callers. Only a region can be pushed after that.
bool tree_is_cut(const struct tree *tree);
// Walks to the end, or up to the frame with that stack pointer. With `from`, which only the first
// push may have, frames inside that one are left out; if a whole walk lacks it, *from is cleared
// and all frames are kept. `python` is of the thread whose stack it is.
void tree_push_frames(struct tree *tree, struct walker *walker, struct python_thread *python,
		      uint64_t until_sp, const struct frame **from);
// Returns the innermost node. Each named region has a tree of its own below the root.
struct node *tree_add_pushed(struct tree *tree, uint32_t region);

// The node with the same path as one of another tree of the same thread.
struct node *tree_copy_path(struct tree *tree, const struct tree *other, const struct node *node);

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
