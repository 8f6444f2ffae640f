#include "sampler/safe/openmp/stacks.h"

enum {
	LONG_NS = 1 << (RAW_FIRST_LONG_CLASS - 1),
	GATHERED_NS = NS_PER_MS,
	MOST_RUNTIME_FRAMES = 32
};

static void push_region(struct thread_state *thread, const struct frame *frame, bool is_alone)
{
	const struct construct *own = omp_construct(thread, RAW_OMP_PARALLEL, frame, 0);
	if (own)
		tree_push(&thread->tree, is_alone ? RAW_OPENMP_ALONE : RAW_OPENMP, own->index);
}

void omp_push_opener(struct thread_state *thread, const struct member *member, struct tree *tree,
		     struct stack_copy *copy)
{
	// Teams nest on other threads' stacks, so the depth of one thread is no limit.
	for (bool is_own = true; member && tree->depth <= RAW_MAX_DEPTH; is_own = false) {
		const struct team *team = member->team;
		if (!team || LOAD(team->serial) != member->serial) {
			tree_push(tree, RAW_MARK, RAW_MARK_INCOMPLETE);
			return;
		}
		// Only the thread itself may add to its constructs.
		if (!copy)
			push_region(thread, team->frame, member->size == 1);
		else if (is_own)
			tree_push(tree, member->size == 1 ? RAW_OPENMP_ALONE : RAW_OPENMP,
				  member->region->index);
		if (tree_is_cut(tree))
			return;
		struct walker walker;
		walker.registers.pc = team->opener.pc;
		walker.registers.value[ARCH_SP] = team->opener.sp;
		for (int i = 0; i < ARCH_KEPT; i++)
			walker.registers.value[arch_kept[i]] = team->opener.kept[i];
		walker_from_registers(&walker, team->master->stack);
		if (copy)
			walker_use_copy(&walker, copy);
		member = team->outer;
		if (walker.frame)
			tree_push_frames(tree, &walker, &team->master->python,
					 member ? member->opener_sp : 0, NULL);
		else
			tree_push(tree, RAW_MARK, RAW_MARK_INCOMPLETE);
	}
}

struct node *omp_region_node(struct thread_state *thread, const struct member *member)
{
	omp_push_opener(thread, member, &thread->tree, NULL);
	struct node *node = tree_add_pushed(&thread->tree, regions_current(&thread->regions));
	return node && node_kind(node) >= RAW_OPENMP ? node : NULL;
}

uint64_t omp_ticks_due(uint64_t *gathered, uint64_t ticks)
{
	if (ticks_to_ns(ticks) >= LONG_NS)
		return ticks;
	uint64_t due = *gathered += ticks;
	if (ticks_to_ns(due) < GATHERED_NS)
		return 0;
	*gathered = 0;
	return due;
}

static void charge(struct thread_state *thread, struct construct *construct, struct node *node,
		   uint64_t ticks)
{
	tree_charge(&thread->tree, node, RAW_CALL_NS, ticks_to_ns(ticks));
	if (!construct->node)
		construct->node = node;
}

// For a construct whose own stack is not to be had: it goes straight under its region.
static struct node *under_region(struct thread_state *thread, struct node *region,
				 const struct construct *construct)
{
	if (construct->kind == RAW_OMP_PARALLEL)
		return region;
	struct node *caller = tree_child(&thread->tree, region, RAW_FRAME, construct->frame->index);
	return tree_child(&thread->tree, caller, RAW_OPENMP, construct->index);
}

static __attribute__((noinline)) struct node *node_here(struct thread_state *thread,
							const struct construct *construct)
{
	const struct member *member = omp_member(thread->omp);
	if (construct->kind == RAW_OMP_PARALLEL)
		return omp_region_node(thread, member);
	// A single's wait is in the barrier after it, which another instruction calls.
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	uint64_t until_sp = member->opener_sp;
	if (!omp_find_caller(&walker, NULL, until_sp) || omp_runtime_is_embedded)
		return under_region(thread, omp_region_node(thread, member), construct);
	tree_push(&thread->tree, RAW_OPENMP, construct->index);
	tree_push_frames(&thread->tree, &walker, &thread->python, until_sp, NULL);
	omp_push_opener(thread, member, &thread->tree, NULL);
	return tree_add_pushed(&thread->tree, regions_current(&thread->regions));
}

struct node *omp_place_here(struct thread_state *thread, struct construct *construct,
			    uint64_t ticks)
{
	uint64_t due = omp_ticks_due(&construct->unplaced, ticks);
	struct node *node = due || !construct->node ? node_here(thread, construct) : NULL;
	if (node)
		charge(thread, construct, node, due);
	return ticks_to_ns(ticks) >= LONG_NS ? node : NULL;
}

// Nodes never change or move, so another thread's can be read.
static struct node *copy_of(struct thread_state *thread, const struct thread_state *master,
			    const struct node *node, uint32_t region)
{
	for (; node->index; node = tree_node(&master->tree, node->parent))
		if (node_kind(node) >= RAW_OPENMP)
			push_region(thread, omp_construct_at(master->omp, node_which(node))->frame,
				    node_kind(node) == RAW_OPENMP_ALONE);
		else if (node_kind(node) != RAW_MARK || node_which(node) < RAW_FIRST_REGION_MARK)
			tree_push(&thread->tree, node_kind(node), node_which(node));
	return tree_add_pushed(&thread->tree, region);
}

void omp_place_afterwards(struct thread_state *thread, const struct member *member,
			  struct construct *construct, const struct node *opened, uint64_t ticks)
{
	uint64_t due = opened ? omp_ticks_due(&construct->unplaced, ticks) : 0;
	if (!due)
		return;
	// The program may be in another named region by now, and with it the last construct.
	struct node *opener =
		copy_of(thread, member->team->master,
			tree_node(&member->team->master->tree, opened->parent), construct->region);
	struct node *region = tree_child(&thread->tree, opener, RAW_OPENMP, member->region->index);
	charge(thread, construct, under_region(thread, region, construct), due);
}

static bool is_programs(const void *return_address)
{
	return return_address &&
	       omp_code_owner(arch_code_address((uint64_t)return_address)) == CODE_OF_PROGRAM;
}

bool omp_find_caller(struct walker *walker, const void *return_address, uint64_t until_sp)
{
	bool is_known = is_programs(return_address);
	uint64_t pc = arch_code_address((uint64_t)return_address) - 1;
	for (int i = 0; walker->frame && i < MOST_RUNTIME_FRAMES; i++) {
		if (walker->registers.value[ARCH_SP] == until_sp)
			return false;
		if (is_known ? walker->frame->pc == pc
			     : omp_code_owner(walker->frame->pc) != CODE_OF_RUNTIME)
			return is_known || omp_code_owner(walker->frame->pc) == CODE_OF_PROGRAM;
		if (walker_step(walker) != WALK_ON)
			break;
	}
	return false;
}

static __attribute__((noinline)) const struct frame *walk_to_site(struct thread_state *thread)
{
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	return omp_find_caller(&walker, NULL, omp_member(thread->omp)->opener_sp) ? walker.frame
										  : NULL;
}

const struct frame *omp_call_site(struct thread_state *thread, const void *return_address)
{
	return is_programs(return_address)
		       ? frames_find(arch_code_address((uint64_t)return_address) - 1)
		       : walk_to_site(thread);
}
