#include "sampler/safe/tree.h"

#include "sampler/safe/process.h"

// Past half of the limit only innermost frames are kept, so that own times stay right.
enum {
	MAX_NODES_WITH_CALLERS = RAW_MAX_NODES / 2
};

static struct node *new_node(struct tree *tree, uint32_t parent, uint32_t key)
{
	if (tree->nodes.count >= RAW_MAX_NODES) {
		process_lose(RAW_LOST_CONTEXTS);
		return NULL;
	}
	struct node *node = pool_prepare(&tree->nodes, sizeof *node);
	if (!node || (tree->nodes.count &&
		      !map_put(&tree->children, (uint64_t)(parent + 1) << 32 | key, node))) {
		process_lose(RAW_LOST_MEMORY);
		return NULL;
	}
	*node = (struct node){.index = tree->nodes.count, .parent = parent, .key = key};
	pool_publish(&tree->nodes);
	return node;
}

struct node *tree_root(struct tree *tree)
{
	return tree->nodes.count ? tree_node(tree, 0) : new_node(tree, 0, 0);
}

static struct node *child(struct tree *tree, struct node *parent, uint32_t key)
{
	if (!parent)
		return NULL;
	struct node *node = map_get(&tree->children, (uint64_t)(parent->index + 1) << 32 | key);
	return node ? node : new_node(tree, parent->index, key);
}

struct node *tree_child(struct tree *tree, struct node *parent, enum raw_node_kind kind,
			uint32_t which)
{
	return child(tree, parent, which << 2 | kind);
}

static struct node *descend(struct tree *tree, struct node *parent, uint32_t level, uint32_t key)
{
	if (level < tree->last_depth && tree->last[level].key == key)
		return tree->last[level].node;
	struct node *node = child(tree, parent, key);
	tree->last[level].key = key;
	tree->last[level].node = node;
	tree->last_depth = node ? level + 1 : 0;
	return node;
}

struct node *tree_add_stack(struct tree *tree, struct walker *walker, const struct frame **from)
{
	if (!walker->frame)
		return NULL;
	uint32_t depth = 0, first = 0;
	bool found = !from || !*from;
	enum walk walk = WALK_ON;
	for (; walk == WALK_ON && depth < RAW_MAX_DEPTH; walk = walker_step(walker)) {
		if (!found && walker->frame == *from) {
			found = true;
			first = depth;
		}
		tree->stack[depth++] = walker->frame->index;
	}
	if (!found && walk == WALK_COMPLETE) {
		*from = NULL;
	} else if (!found) {
		tree->stack[0] = (*from)->index;
		depth = 1;
	}
	if (tree->nodes.count > MAX_NODES_WITH_CALLERS) {
		depth = first + 1;
		walk = WALK_ON;
	}

	struct node *node = tree_root(tree);
	uint32_t level = 0;
	uint32_t region = regions_current(tree->regions);
	if (region)
		node = descend(tree, node, level++,
			       (RAW_FIRST_REGION_MARK + region) << 2 | RAW_MARK);
	if (walk != WALK_COMPLETE) {
		enum raw_mark mark = walk == WALK_ON ? RAW_MARK_TRUNCATED : RAW_MARK_INCOMPLETE;
		node = descend(tree, node, level++, mark << 2 | RAW_MARK);
	}
	while (node && depth > first)
		node = descend(tree, node, level++, tree->stack[--depth] << 2 | RAW_FRAME);
	return node;
}
