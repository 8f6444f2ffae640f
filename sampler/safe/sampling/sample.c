#include "sampler/safe/sampling/sample.h"
#include "sampler/safe/sampling/counted.h"

#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/system/ticks.h"

enum {
	LONG_PAUSE_NS = NS_PER_MS,
	LATE_NS = 10 * NS_PER_US,
	// Older readings of the clocks hold too many context switches to show a stall.
	SAMPLES_A_READING = 16
};

void sample_begin_thread(struct thread_state *thread)
{
	uint64_t now = ticks_now();
	thread->first_ticks = now;
	timeline_begin_thread(&thread->timeline, now);
	thread->last_sample = (struct last_sample){
		.ticks = now, .call_ticks = thread->call_ticks, .clock_ticks = now};
	if (thread->events.is_put_off) // a new thread's clocks start at 0
		thread->times.at_reading =
			(struct gap_clocks){.sampled = thread->times.sampled_ns,
					    .scheduled = events_scheduled_ns(&thread->events)};
	else
		times_divide_gap(&thread->times, 0, 0, events_scheduled_ns(&thread->events));
}

static void charge_pause(struct thread_state *thread, struct node *near, struct interval interval)
{
	if (!near || interval.ns <= LATE_NS)
		return;
	interval.node = near->index;
	thread_remember(thread, interval);
	tree_charge(&thread->tree, near,
		    interval.activity == RAW_BLOCKED ? RAW_NEAR_OFF_CPU_NS : RAW_NEAR_KERNEL_NS,
		    interval.ns);
}

// On the timeline, the part inside calls is theirs.
static void remember_lost_cpu(struct thread_state *thread, struct interval interval,
			      uint64_t outside_ns)
{
	if (thread->comm_events)
		history_add(&thread->comm_events->history, interval);
	interval.ns = outside_ns;
	timeline_add(&thread->timeline, interval);
}

// If more time has passed than the sample stands for, the thread was in the kernel or without its
// CPU somewhere near. Only then, and now and then, are the clocks worth their system calls.
static struct gap measure_gap(struct thread_state *thread, struct overflow *overflow, uint64_t now)
{
	struct times *times = &thread->times;
	// The timer's sample has the kernel's time in it, and a stall too.
	bool is_timer = thread->events.source == RAW_TIMER;
	uint64_t sure_ns = overflow->time_ns,
		 usual_ns = thread->events.period_ns + process.kernel_tick_ns;
	if (is_timer && sure_ns > usual_ns)
		sure_ns = usual_ns;
	times->sampled_ns += sure_ns;
	uint64_t elapsed = ticks_to_ns(ticks_between(thread->last_sample.ticks, now));
	uint64_t gap_ns = elapsed > sure_ns + sure_ns / 4 ? elapsed - sure_ns : 0;
	if (!gap_ns && ++times->samples_since_reading < SAMPLES_A_READING)
		return (struct gap){0};
	uint64_t wall_ns = ticks_to_ns(ticks_between(thread->last_sample.clock_ticks, now));
	thread->last_sample.clock_ticks = now;
	struct gap gap =
		times_divide_gap(times, gap_ns, wall_ns, events_scheduled_ns(&thread->events));
	if (is_timer && overflow->time_ns > sure_ns) {
		uint64_t beyond = overflow->time_ns - sure_ns;
		overflow->time_ns -= gap.stalled < beyond ? gap.stalled : beyond;
		overflow->weight = overflow->time_ns;
	}
	if (is_timer)
		gap.kernel = 0;
	return gap;
}

static void charge_gap(struct thread_state *thread, struct node *near, uint64_t now, struct gap gap)
{
	struct last_sample *last_sample = &thread->last_sample;
	uint64_t call_ticks = thread_call_ticks(thread, now), start = last_sample->ticks;
	uint64_t elapsed = ticks_to_ns(ticks_between(last_sample->ticks, now));
	uint64_t in_calls = ticks_to_ns(ticks_between(last_sample->call_ticks, call_ticks));
	uint64_t openmp_ticks = omp_waited_ticks(thread->omp, now);
	uint64_t in_openmp = ticks_to_ns(ticks_between(last_sample->openmp_ticks, openmp_ticks));
	last_sample->ticks = now;
	last_sample->call_ticks = call_ticks;
	last_sample->openmp_ticks = openmp_ticks;
	if (!elapsed)
		return;

	uint64_t outside = in_calls < elapsed ? elapsed - in_calls : 0;
	uint64_t lost = gap.stalled + gap.off_cpu, lost_outside = scaled(lost, outside, elapsed);
	STORE(thread->times.lost_outside_ns, thread->times.lost_outside_ns + lost_outside);
	if (LOAD(regions.count) && lost > LATE_NS)
		tree_charge(&thread->tree, near, RAW_NEAR_NO_CPU_NS, lost_outside);
	if (near && lost > LATE_NS)
		remember_lost_cpu(thread,
				  (struct interval){start, now, lost, near->index, RAW_WITHOUT_CPU},
				  lost_outside);
	// OpenMP's waits mostly sleep.
	uint64_t blocked = in_openmp < gap.blocked && in_openmp < elapsed
				   ? scaled(gap.blocked - in_openmp, outside, elapsed - in_openmp)
				   : 0;
	charge_pause(thread, near, (struct interval){start, now, blocked, 0, RAW_BLOCKED});
	charge_pause(thread, near,
		     (struct interval){start, now, scaled(gap.kernel, outside, elapsed), 0,
				       RAW_IN_KERNEL});
}

static bool is_in_long_call(const struct thread_state *thread, uint64_t now)
{
	uint64_t since = thread->open_site           ? thread->open_ticks
			 : thread_is_in_call(thread) ? thread->omp->since
						     : now;
	return class_of(ticks_to_ns(ticks_between(since, now))) >= RAW_FIRST_LONG_CLASS;
}

// A long call enters the history by its own timer.
static void remember_sample(struct thread_state *thread, const struct node *node, uint64_t now,
			    uint64_t ns)
{
	if (!is_in_long_call(thread, now))
		history_add(&thread->comm_events->history,
			    (struct interval){now, now, ns, node->index, RAW_RAN});
	history_take_lead_up(&thread->comm_events->history);
}

// Timers put long MPI calls and all of OpenMP's waits on the timeline.
static uint64_t timed_since(const struct thread_state *thread, uint64_t now)
{
	if (thread->open_site)
		return is_in_long_call(thread, now) ? thread->open_ticks : now;
	return thread_is_in_call(thread) ? thread->omp->since : now;
}

// Returns the node that a sample here belongs to, and in *frame_node that of its innermost frame.
static struct node *locate(struct thread_state *thread, struct walker *walker,
			   struct node **frame_node)
{
	struct node *wait = *frame_node = omp_locate_wait(thread, walker->frame);
	if (wait)
		return wait;
	struct call_site *site = thread->open_site;
	const struct frame *from = site ? site->frame : NULL;
	struct node *node = *frame_node = thread_add_stack(thread, walker, &from);
	if (site && from)
		node = tree_child(&thread->tree, node, RAW_CALL, site->index);
	else if (site) // an error handler has jumped or thrown out of the call
		thread_close_call(thread, thread->last_sample.ticks);
	if (node) {
		STORE(thread->last_node, node->index);
		STORE(thread->last_node_ticks, ticks_now());
	}
	return node;
}

// Returns the ticks that the stack took. Reading the CPU clock is left out: that is where a thread
// on a crowded core loses it, which would pass for the cost of the sample.
static uint64_t record(struct thread_state *thread, struct overflow *overflow,
		       const ucontext_t *context, uint64_t now)
{
	bool tells_time = overflow->time_ns || overflow->kind == OVERFLOW_SILENCE;
	struct gap gap = tells_time ? measure_gap(thread, overflow, now) : (struct gap){0};
	uint64_t start = ticks_now();
	struct node *node = NULL, *frame_node = NULL;
	if (thread->busy || (counting && counting->covers(context))) {
		if (overflow->kind == OVERFLOW_SAMPLE)
			cell_add(thread->profiler_cells[overflow->metric], overflow->weight);
	} else {
		struct walker walker;
		walker_from_signal(&walker, thread->stack, context);
		node = locate(thread, &walker, &frame_node);
		if (overflow->kind == OVERFLOW_SAMPLE)
			tree_charge(&thread->tree, node, overflow->metric, overflow->weight);
	}
	uint64_t cost = ticks_between(start, ticks_now());
	if (node && overflow->time_ns)
		timeline_sample(&thread->timeline, node->index, timed_since(thread, now), now);
	if (tells_time)
		charge_gap(thread, frame_node, now, gap);
	if (node && thread->comm_events && overflow->time_ns)
		remember_sample(thread, node, now, overflow->time_ns);
	if (!thread_is_in_call(thread))
		STORE(thread->outside_ns, thread->outside_ns + overflow->time_ns);
	return cost;
}

static void take(struct thread_state *thread, struct overflow overflow, const ucontext_t *context)
{
	uint64_t cost = 0;
	if (overflow.kind == OVERFLOW_SAMPLE || overflow.kind == OVERFLOW_SILENCE)
		cost = record(thread, &overflow, context, ticks_now());
	events_rearm(&thread->events, &overflow, cost);
}

void sample_take(struct thread_state *thread, const siginfo_t *info, ucontext_t *context)
{
	struct overflow overflow = events_explain(&thread->events, info);
	struct overflow hidden = events_explain_hidden(&thread->events, &overflow);
	take(thread, overflow, context);
	if (hidden.kind != OVERFLOW_NONE)
		take(thread, overflow = hidden, context);
	if (overflow.kind == OVERFLOW_NONE)
		return;
	helper_start_if_wanted();
	if (counting && !counting->covers(context))
		counted_enter(thread, context);
	else if (overflow.time_ns && !thread_is_in_call(thread))
		clock_rate_sample(&thread->clock_rate);
}

void sample_pause(struct thread_state *thread, uint64_t start_ticks)
{
	uint64_t now = ticks_now(), ticks = ticks_between(start_ticks, now);
	if (thread->busy || thread_is_in_call(thread))
		return;
	thread->polling.last_end += ticks;
	thread->polling.slept += ticks;
	if (ticks_to_ns(ticks) < LONG_PAUSE_NS)
		return;
	thread_set_busy(thread, true);
	counted_pause(); // libunwind cannot be copied, and would leave the thread outside
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	struct node *node;
	locate(thread, &walker, &node);
	charge_pause(thread, node,
		     (struct interval){start_ticks, now, ticks_to_ns(ticks), 0, RAW_BLOCKED});
	if (thread->last_sample.ticks <
	    start_ticks) { // so that the next sample does not claim it again
		thread->last_sample.ticks += ticks;
		thread->last_sample.clock_ticks += ticks;
		thread->times.at_reading.sleeps++;
	}
	thread_set_busy(thread, false);
	counted_resume(thread);
}

void sample_last_place(struct thread_state *thread, const ucontext_t *context)
{
	if (thread->busy)
		return;
	// After an overflow the stack pointer is no longer inside the stack, so trust no bounds.
	struct walker walker;
	walker_from_signal(&walker, (struct stack_extent){0, 0}, context);
	struct node *node;
	locate(thread, &walker, &node);
}
