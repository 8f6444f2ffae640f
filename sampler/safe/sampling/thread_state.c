#include "sampler/safe/sampling/thread_state.h"

#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

enum {
	FRESH_LANES = 256
};

THREAD_LOCAL struct lane *own_lane;

static struct pool lanes;
static uint32_t lock;

uint32_t lanes_count(void)
{
	return LOAD(lanes.count);
}

struct lane *lanes_at(uint32_t number)
{
	return *(struct lane **)pool_at(&lanes, number, sizeof(struct lane *));
}

void lanes_forget(void)
{
	lanes = (struct pool){0};
	lock = 0;
	omp_after_fork();
}

static struct lane *reuse(void)
{
	for (uint32_t i = lanes.count; i-- > 1;)
		if (!LOAD(lanes_at(i)->taken))
			return lanes_at(i);
	return NULL;
}

static struct lane *create(void)
{
	struct lane **slot =
		lanes.count < RAW_MAX_THREADS ? pool_prepare(&lanes, sizeof *slot) : NULL;
	struct lane *lane = slot ? sys_map(sizeof *lane) : NULL;
	if (!lane)
		return NULL;
	lane->number = lanes.count;

	// Made ahead, as samples of our own work arrive when the tree cannot be changed.
	struct node *mark =
		tree_child(&lane->tree, tree_root(&lane->tree), RAW_MARK, RAW_MARK_PROFILER);
	lane->profiler_cells[RAW_SAMPLED_NS] =
		tree_child(&lane->tree, mark, RAW_CELL, RAW_SAMPLED_NS);
	for (unsigned metric = RAW_FIRST_EVENT; metric < RAW_FIRST_EVENT + process.event_count;
	     metric++)
		lane->profiler_cells[metric] = tree_child(&lane->tree, mark, RAW_CELL, metric);
	*slot = lane;
	pool_publish(&lanes);
	return lane;
}

static bool is_in_mpi(const struct lane *creator)
{
	return creator && (creator->open_site || !creator->is_programs);
}

struct lane *lane_take(void)
{
	struct lane *lane = NULL;
	if (sys_lock(&lock, 1000)) {
		lane = lanes.count >= FRESH_LANES || sys_memory_is_limited() ? reuse() : NULL;
		lane = lane ? lane : create();
		if (lane) {
			lane->taken = true;
			lane->is_programs |= !is_in_mpi(own_lane);
		}
		sys_unlock(&lock);
	}
	if (!lane)
		process_lose(RAW_LOST_THREADS);
	return lane;
}

void lane_release(struct lane *lane)
{
	STORE(lane->taken, false);
}

uint64_t lane_call_ticks(const struct lane *lane, uint64_t now)
{
	// In this order a call that ends meanwhile is missed this once, and never counted twice.
	uint64_t ended = LOAD(lane->call_ticks) + omp_waited_ticks(LOAD(lane->omp), now);
	return ended + (LOAD(lane->open_site) ? ticks_between(LOAD(lane->open_ticks), now) : 0);
}

struct node *lane_add_stack(struct lane *lane, struct walker *walker, const struct frame **from)
{
	if (!walker->frame)
		return NULL;
	const struct member *member = omp_member(lane->omp);
	tree_push_frames(&lane->tree, walker, member ? member->opener_sp : 0, from);
	if (member)
		omp_push_opener(lane, member);
	return tree_add_pushed(&lane->tree, regions_current(&lane->regions));
}
