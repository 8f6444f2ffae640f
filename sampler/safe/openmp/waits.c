#include "sampler/safe/openmp/waits.h"

#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/openmp/teams.h"

enum {
	HOLDER_BITS = 10,
	CONTENDED_NS = 500,
	// In an activity. Below it is the index of the task's frame, and from bit 32 on the
	// index of the wait's construct + 1.
	IS_NEW = 1 << 30,
};

// By a hash of the lock: the place that its last holder blames. Mostly read, so cheap to share.
static const struct frame *holders[1 << HOLDER_BITS];

static const struct frame **holder_of(const void *id)
{
	return &holders[(uint64_t)id * 0x9e3779b97f4a7c15U >> (64 - HOLDER_BITS)];
}

void omp_begin_wait(struct thread_state *thread, enum raw_construct_kind kind,
		    const struct frame *site)
{
	struct construct *construct = omp_construct(
		thread, kind, site ? site : omp_member(thread->omp)->region->frame, 0);
	if (!construct)
		return;
	construct->sums.totals[RAW_INSTANCES] += kind != RAW_OMP_SINGLE;
	if (!construct->node) // now, in case it never ends
		omp_place_here(thread, construct, 0);
	omp_open_wait(thread->omp, construct, ticks_now());
}

void omp_end_wait(struct thread_state *thread)
{
	struct construct *construct = thread->omp->waiting;
	if (!construct)
		return;
	uint64_t ticks = omp_charge_wait(thread->omp, ticks_now());
	if (omp_is_mutex(construct->kind))
		thread->omp->locked += ticks;
	omp_place_here(thread, construct, ticks);
}

void omp_take_lock(struct thread_state *thread, const void *id)
{
	struct omp_thread *omp = thread->omp;
	struct construct *construct = omp->waiting;
	if (!construct)
		return;
	uint64_t now = ticks_now();
	const struct frame *holder = ticks_to_ns(ticks_between(omp->since, now)) > CONTENDED_NS
					     ? LOAD(*holder_of(id))
					     : NULL;
	struct construct *blamed =
		holder ? omp_construct(thread, construct->kind, construct->frame, holder->index)
		       : NULL;
	if (!blamed)
		blamed = construct;
	STORE(omp->waiting, blamed);
	uint64_t ticks = omp_charge_wait(omp, now);
	omp->locked += ticks;
	omp_place_here(thread, blamed, ticks);
	// One that another thread has released would stay for ever, so the newest gives way.
	omp->held_count -= omp->held_count == OMP_MOST_HELD;
	omp->held[omp->held_count++] =
		(struct held_lock){id, construct, now, omp->waited, ticks, holder};
}

void omp_blame_holder(const void *id, const struct frame *holder)
{
	if (LOAD(*holder_of(id)) != holder)
		STORE(*holder_of(id), holder);
}

const struct frame *omp_release_lock(struct thread_state *thread, const void *id)
{
	struct omp_thread *omp = thread->omp;
	struct held_lock *held = omp->held + omp->held_count;
	while (held > omp->held && held[-1].id != id)
		held--;
	if (held-- == omp->held)
		return NULL;
	uint64_t ticks = ticks_between(held->since, ticks_now());
	if (trace_is_on())
		trace_add_span(TRACE_INSIDE, held->construct->index, held->since,
			       held->since + ticks);
	uint64_t *totals = held->construct->sums.totals;
	totals[RAW_INSIDE_NS] += ticks;
	totals[RAW_WORK_NS] += ticks_between(omp->waited - held->waited_before, ticks);
	// Those behind it in the queue have waited longer for its own holder than for it.
	const struct frame *blamed = held->waited_for && held->own_wait > 4 * ticks
					     ? held->waited_for
					     : held->construct->frame;
	*held = omp->held[--omp->held_count];
	return blamed;
}

omp_activity omp_new_task(const struct frame *frame)
{
	return frame ? frame->index | IS_NEW : 0;
}

omp_activity omp_switch_task(struct thread_state *thread, omp_activity next)
{
	struct omp_thread *omp = thread->omp;
	struct construct *wait = omp->waiting, *task = omp->task;
	omp_activity left = (wait ? wait->index + 1ULL : 0) << 32 | (task ? task->frame->index : 0);
	uint64_t now = ticks_now();
	if (wait) {
		struct team *team = omp_member(omp)->team;
		if (!LOAD(team->has_tasks))
			STORE(team->has_tasks, true);
		omp_place_here(thread, wait, omp_charge_wait(omp, now));
	}
	if (task) {
		uint64_t ticks = ticks_between(omp->task_began, now);
		if (trace_is_on())
			trace_add_span(TRACE_INSIDE, task->index, omp->task_began, now);
		task->sums.totals[RAW_INSIDE_NS] += ticks;
		task->sums.totals[RAW_WORK_NS] +=
			ticks_between(omp->waited - omp->task_waited_before, ticks);
	}
	uint32_t frame = next & (IS_NEW - 1), next_wait = next >> 32;
	omp->task = task = frame && frame <= frames_count()
				   ? omp_construct(thread, RAW_OMP_TASK, frames_at(frame), 0)
				   : NULL;
	omp->task_began = now;
	omp->task_waited_before = omp->waited;
	if (task && next & IS_NEW)
		task->sums.totals[RAW_INSTANCES]++;
	if (next_wait && next_wait <= omp->constructs.count)
		omp_open_wait(omp, omp_construct_at(omp, next_wait - 1), now);
	return left;
}
