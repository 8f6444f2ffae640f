#include "sampler/safe/stacks/tree.h"

#include "sampler/safe/system/process.h"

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
	return child(tree, parent, node_key(kind, which));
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

bool tree_is_cut(const struct tree *tree)
{
	return tree->depth &&
	       (tree->stack[tree->depth - 1] == node_key(RAW_MARK, RAW_MARK_INCOMPLETE) ||
		tree->stack[tree->depth - 1] == node_key(RAW_MARK, RAW_MARK_TRUNCATED));
}

void tree_push(struct tree *tree, enum raw_node_kind kind, uint32_t which)
{
	bool is_region = kind == RAW_MARK ? which > RAW_FIRST_REGION_MARK
					  : kind >= RAW_OPENMP && tree->depth < RAW_MAX_DEPTH;
	if (tree_is_cut(tree) && !is_region)
		return;
	if (tree->depth < RAW_MAX_DEPTH)
		tree->stack[tree->depth++] = node_key(kind, which);
	else if (tree->depth == RAW_MAX_DEPTH)
		tree->stack[tree->depth++] = node_key(RAW_MARK, RAW_MARK_TRUNCATED);
}

struct pushing {
	struct tree *tree;
	const struct frame *from; // until it is found
	bool has_read_python;
	uint32_t python_frames; // that have been passed
};

static inline void push_frame(struct pushing *pushing, const struct frame *frame)
{
	if (pushing->from && frame == pushing->from) {
		pushing->from = NULL;
		pushing->tree->depth = 0;
	}
	tree_push(pushing->tree, RAW_FRAME, frame->index);
}

// Pushes the Python frames that are run by this part of the C stack.
static void push_python(struct pushing *pushing, const struct walker *walker,
			struct python_thread *python, struct stack_extent part)
{
	struct python_stack *stack = &pushing->tree->python;
	if (!pushing->has_read_python)
		python_stack_read(stack, python, !walker->copy && python == python_own_main,
				  RAW_MAX_DEPTH);
	pushing->has_read_python = true;
	for (; pushing->python_frames < stack->count; pushing->python_frames++) {
		const struct python_frame *frame = &stack->frames[pushing->python_frames];
		if (frame->anchor >= part.high)
			break;
		if (frame->anchor >= part.low)
			push_frame(pushing, frame->line->frame);
	}
}

void tree_push_frames(struct tree *tree, struct walker *walker, struct python_thread *python,
		      uint64_t until_sp, const struct frame **from)
{
	struct pushing pushing = {tree, .from = from ? *from : NULL};
	const uint64_t *sp = &walker->registers.value[ARCH_SP], first_sp = *sp;
	enum walk walk = WALK_ON;
	while (walk == WALK_ON && tree->depth <= RAW_MAX_DEPTH) {
		if (*sp == until_sp) {
			walk = WALK_COMPLETE;
			break;
		}
		const struct frame *frame = walker->frame;
		walk = walker_step(walker);
		if (walk == WALK_ON && interpreter_is_in(frame->module))
			push_python(&pushing, walker, python, (struct stack_extent){first_sp, *sp});
		push_frame(&pushing, frame);
	}
	// Beyond generated code, the script's frames are still known.
	if (walk == WALK_BROKEN && !until_sp && LOAD(interpreter.is_known))
		push_python(&pushing, walker, python, (struct stack_extent){first_sp, UINT64_MAX});
	bool is_cut = tree->depth > RAW_MAX_DEPTH;
	if (pushing.from && walk == WALK_COMPLETE) {
		*from = NULL;
	} else if (pushing.from) {
		tree->depth = 0;
		tree_push(tree, RAW_FRAME, pushing.from->index);
	}
	if (walk != WALK_COMPLETE)
		tree_push(tree, RAW_MARK, is_cut ? RAW_MARK_TRUNCATED : RAW_MARK_INCOMPLETE);
}

struct node *tree_add_pushed(struct tree *tree, uint32_t region)
{
	if (tree->nodes.count > MAX_NODES_WITH_CALLERS && tree->depth) {
		tree->depth = 1;
		tree_push(tree, RAW_MARK, RAW_MARK_TRUNCATED);
	}
	struct node *node = tree_root(tree);
	uint32_t level = 0;
	if (region)
		node = descend(tree, node, level++,
			       node_key(RAW_MARK, RAW_FIRST_REGION_MARK + region));
	while (node && tree->depth)
		node = descend(tree, node, level++, tree->stack[--tree->depth]);
	tree->depth = 0;
	return node;
}

struct node *tree_copy_path(struct tree *tree, const struct tree *other, const struct node *node)
{
	for (; node->index; node = tree_node(other, node->parent))
		tree_push(tree, node_kind(node), node_which(node));
	return tree_add_pushed(tree, 0);
}
