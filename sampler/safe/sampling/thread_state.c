#include "sampler/safe/sampling/thread_state.h"

#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

enum {
	FRESH_THREADS = 256
};

THREAD_LOCAL struct thread_state *own_thread;

static struct pool threads;
static uint32_t lock;

uint32_t threads_count(void)
{
	return LOAD(threads.count);
}

struct thread_state *threads_at(uint32_t number)
{
	return *(struct thread_state **)pool_at(&threads, number, sizeof(struct thread_state *));
}

void threads_forget(void)
{
	threads = (struct pool){0};
	lock = 0;
	omp_after_fork();
}

static struct thread_state *reuse(void)
{
	for (uint32_t i = threads.count; i-- > 1;)
		if (!LOAD(threads_at(i)->taken))
			return threads_at(i);
	return NULL;
}

static struct thread_state *create(void)
{
	struct thread_state **slot =
		threads.count < RAW_MAX_THREADS ? pool_prepare(&threads, sizeof *slot) : NULL;
	struct thread_state *thread = slot ? sys_map(sizeof *thread) : NULL;
	if (!thread)
		return NULL;
	thread->number = threads.count;

	// Made ahead, as samples of our own work arrive when the tree cannot be changed.
	struct node *mark =
		tree_child(&thread->tree, tree_root(&thread->tree), RAW_MARK, RAW_MARK_PROFILER);
	thread->profiler_cells[RAW_SAMPLED_NS] =
		tree_child(&thread->tree, mark, RAW_CELL, RAW_SAMPLED_NS);
	for (unsigned metric = RAW_FIRST_EVENT; metric < RAW_FIRST_EVENT + process.event_count;
	     metric++)
		thread->profiler_cells[metric] = tree_child(&thread->tree, mark, RAW_CELL, metric);
	*slot = thread;
	pool_publish(&threads);
	return thread;
}

static bool is_in_mpi(const struct thread_state *creator)
{
	return creator && (creator->open_site || !creator->is_programs);
}

struct thread_state *thread_take(void)
{
	struct thread_state *thread = NULL;
	if (sys_lock(&lock, 1000)) {
		if (threads.count >= FRESH_THREADS || sys_memory_is_limited())
			thread = reuse();
		if (!thread)
			thread = create();
		if (thread) {
			thread->taken = true;
			thread->is_programs |= !is_in_mpi(own_thread);
		}
		sys_unlock(&lock);
	}
	if (!thread)
		process_lose(RAW_LOST_THREADS);
	return thread;
}

void thread_release(struct thread_state *thread)
{
	STORE(thread->taken, false);
}

uint64_t thread_call_ticks(const struct thread_state *thread, uint64_t now)
{
	// In this order a call that ends meanwhile is missed this once, and never counted twice.
	uint64_t ended = LOAD(thread->call_ticks) + omp_waited_ticks(LOAD(thread->omp), now);
	return ended + (LOAD(thread->open_site) ? ticks_between(LOAD(thread->open_ticks), now) : 0);
}

struct node *thread_add_stack(struct thread_state *thread, struct walker *walker,
			      const struct frame **from)
{
	if (!walker->frame)
		return NULL;
	const struct member *member = omp_member(thread->omp);
	tree_push_frames(&thread->tree, walker, &thread->python, member ? member->opener_sp : 0,
			 from);
	if (member)
		omp_push_opener(thread, member, &thread->tree, NULL);
	return tree_add_pushed(&thread->tree, regions_current(&thread->regions));
}
