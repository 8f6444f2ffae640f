#include "sampler/safe/openmp/stacks.h"

enum {
	LONG_NS = 1 << (RAW_FIRST_LONG_CLASS - 1),
	GATHERED_NS = NS_PER_MS,
	MOST_RUNTIME_FRAMES = 32
};

static void push_region(struct lane *lane, const struct frame *frame, bool is_alone)
{
	const struct construct *own = omp_construct(lane, RAW_OMP_PARALLEL, frame, 0);
	if (own)
		tree_push(&lane->tree, is_alone ? RAW_OPENMP_ALONE : RAW_OPENMP, own->index);
}

void omp_push_opener(struct lane *lane, const struct member *member)
{
	// Teams nest on other threads' stacks, so the depth of one thread is no limit.
	for (; member && lane->tree.depth <= RAW_MAX_DEPTH; member = member->team->outer) {
		const struct team *team = member->team;
		if (LOAD(team->serial) != member->serial) {
			tree_push(&lane->tree, RAW_MARK, RAW_MARK_INCOMPLETE);
			return;
		}
		push_region(lane, team->frame, member->size == 1);
		struct walker walker;
		walker.registers.pc = team->opener.pc;
		walker.registers.value[ARCH_SP] = team->opener.sp;
		for (int i = 0; i < ARCH_KEPT; i++)
			walker.registers.value[arch_kept[i]] = team->opener.kept[i];
		walker_from_registers(&walker, team->master->stack);
		if (walker.frame)
			tree_push_frames(&lane->tree, &walker,
					 team->outer ? team->outer->opener_sp : 0, NULL);
		else
			tree_push(&lane->tree, RAW_MARK, RAW_MARK_INCOMPLETE);
	}
}

struct node *omp_region_node(struct lane *lane, const struct member *member)
{
	omp_push_opener(lane, member);
	struct node *node = tree_add_pushed(&lane->tree, regions_current(&lane->regions));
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

static void charge(struct lane *lane, struct construct *construct, struct node *node,
		   uint64_t ticks)
{
	tree_charge(&lane->tree, node, RAW_CALL_NS, ticks_to_ns(ticks));
	construct->node = construct->node ? construct->node : node;
}

// For a construct whose own stack is not to be had: it goes straight under its region.
static struct node *under_region(struct lane *lane, struct node *region,
				 const struct construct *construct)
{
	if (construct->kind == RAW_OMP_PARALLEL)
		return region;
	struct node *caller = tree_child(&lane->tree, region, RAW_FRAME, construct->frame->index);
	return tree_child(&lane->tree, caller, RAW_OPENMP, construct->index);
}

static __attribute__((noinline)) struct node *node_here(struct lane *lane,
							const struct construct *construct)
{
	const struct member *member = omp_member(lane->omp);
	if (construct->kind == RAW_OMP_PARALLEL)
		return omp_region_node(lane, member);
	// A single's wait is in the barrier after it, which another instruction calls.
	struct walker walker;
	walker_from_here(&walker, lane->stack);
	uint64_t until_sp = member->opener_sp;
	if (!omp_find_caller(&walker, NULL, until_sp) || omp_runtime_is_embedded)
		return under_region(lane, omp_region_node(lane, member), construct);
	tree_push(&lane->tree, RAW_OPENMP, construct->index);
	tree_push_frames(&lane->tree, &walker, until_sp, NULL);
	omp_push_opener(lane, member);
	return tree_add_pushed(&lane->tree, regions_current(&lane->regions));
}

struct node *omp_place_here(struct lane *lane, struct construct *construct, uint64_t ticks)
{
	uint64_t due = omp_ticks_due(&construct->unplaced, ticks);
	struct node *node = due || !construct->node ? node_here(lane, construct) : NULL;
	if (node)
		charge(lane, construct, node, due);
	return ticks_to_ns(ticks) >= LONG_NS ? node : NULL;
}

// Nodes never change or move, so another thread's can be read.
static struct node *copy_of(struct lane *lane, const struct lane *master, const struct node *node,
			    uint32_t region)
{
	for (; node->index; node = tree_node(&master->tree, node->parent))
		if (node_kind(node) >= RAW_OPENMP)
			push_region(lane, omp_construct_at(master->omp, node_which(node))->frame,
				    node_kind(node) == RAW_OPENMP_ALONE);
		else if (node_kind(node) != RAW_MARK || node_which(node) < RAW_FIRST_REGION_MARK)
			tree_push(&lane->tree, node_kind(node), node_which(node));
	return tree_add_pushed(&lane->tree, region);
}

void omp_place_afterwards(struct lane *lane, const struct member *member,
			  struct construct *construct, const struct node *opened, uint64_t ticks)
{
	uint64_t due = opened ? omp_ticks_due(&construct->unplaced, ticks) : 0;
	if (!due)
		return;
	// The program may be in another named region by now, and with it the last construct.
	struct node *opener =
		copy_of(lane, member->team->master,
			tree_node(&member->team->master->tree, opened->parent), construct->region);
	struct node *region = tree_child(&lane->tree, opener, RAW_OPENMP, member->region->index);
	charge(lane, construct, under_region(lane, region, construct), due);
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

static __attribute__((noinline)) const struct frame *walk_to_site(struct lane *lane)
{
	struct walker walker;
	walker_from_here(&walker, lane->stack);
	return omp_find_caller(&walker, NULL, omp_member(lane->omp)->opener_sp) ? walker.frame
										: NULL;
}

const struct frame *omp_call_site(struct lane *lane, const void *return_address)
{
	return is_programs(return_address)
		       ? frames_find(arch_code_address((uint64_t)return_address) - 1)
		       : walk_to_site(lane);
}
