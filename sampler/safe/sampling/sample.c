#include "sampler/safe/sampling/sample.h"
#include "sampler/safe/sampling/counted.h"

#include "sampler/safe/loops/replays.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/system/ticks.h"

enum {
	SHORTEST_SLEEP_NS = 20 * NS_PER_US, // a quicker call has found what it waits for at once
	LATE_NS = 10 * NS_PER_US,
	// Older readings of the clocks hold too many context switches to show a stall.
	SAMPLES_A_READING = 16
};

void sample_begin_thread(struct thread_state *thread)
{
	uint64_t now = ticks_now();
	thread->first_ticks = now;
	timeline_begin_thread(&thread->timeline, now);
	kernel_ticks_begin_thread(&thread->kernel_ticks, !thread->number);
	thread->last_sample = (struct last_sample){
		.ticks = now,
		.call_ticks = thread->call_ticks,
		.clock_ticks = now,
		.kernel_ticks = now,
		.sleeping_call_ticks = omp_waited_ticks(thread->omp, now) + thread->file_ticks};
	if (thread->events.is_put_off) // a new thread's clocks start at 0
		thread->times.at_reading =
			(struct gap_clocks){.sampled = thread->times.sampled_ns,
					    .scheduled = events_scheduled_ns(&thread->events)};
	else
		times_divide_gap(&thread->times, 0, 0, events_scheduled_ns(&thread->events));
}

static struct node *cell_without_place(struct thread_state *thread, enum raw_metric metric)
{
	struct node *region = tree_add_pushed(&thread->tree, regions_current(&thread->regions));
	return tree_child(&thread->tree, region, RAW_CELL, metric);
}

// The helper thread has the amounts. This is for the timeline and the causes of waits.
static void remember_sleep(struct thread_state *thread, struct interval interval)
{
	const struct looks *looks = &thread->looks;
	const struct node *cell =
		LOAD(looks->latest_ticks) > interval.start
			? tree_copy_path(&thread->tree, looks->tree, LOAD(looks->latest))
			: cell_without_place(thread, RAW_BLOCKED_NS);
	interval.node = cell ? cell->index : 0;
	thread_remember(thread, interval);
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
// CPU. Only then, and now and then, are the clocks worth their system calls.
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
		overflow->time_ns -= MIN(gap.stalled, beyond);
		overflow->weight = overflow->time_ns;
	}
	return gap;
}

static void charge_gap(struct thread_state *thread, struct node *node, uint64_t now, struct gap gap)
{
	struct last_sample *last_sample = &thread->last_sample;
	uint64_t call_ticks = thread_call_ticks(thread, now), start = last_sample->ticks;
	uint64_t elapsed = ticks_to_ns(ticks_between(last_sample->ticks, now));
	uint64_t in_calls = ticks_to_ns(ticks_between(last_sample->call_ticks, call_ticks));
	// OpenMP's waits and calls on files are the first to be taken for what was blocked.
	uint64_t sleeping_ticks = omp_waited_ticks(thread->omp, now) + thread->file_ticks;
	uint64_t in_sleeping =
		ticks_to_ns(ticks_between(last_sample->sleeping_call_ticks, sleeping_ticks));
	last_sample->ticks = now;
	last_sample->call_ticks = call_ticks;
	last_sample->sleeping_call_ticks = sleeping_ticks;
	if (!elapsed)
		return;

	uint64_t outside = in_calls < elapsed ? elapsed - in_calls : 0;
	uint64_t lost = gap.stalled + gap.off_cpu, lost_outside = scaled(lost, outside, elapsed);
	STORE(thread->times.lost_outside_ns, thread->times.lost_outside_ns + lost_outside);
	if (LOAD(regions.count) && lost > LATE_NS)
		tree_charge(&thread->tree, node, RAW_NO_CPU_NS, lost_outside);
	if (node && lost > LATE_NS)
		remember_lost_cpu(thread,
				  (struct interval){start, now, lost, node->index, RAW_WITHOUT_CPU},
				  lost_outside);
	uint64_t blocked =
		in_sleeping < gap.blocked && in_sleeping < elapsed
			? scaled(gap.blocked - in_sleeping, outside, elapsed - in_sleeping)
			: 0;
	if (!node || blocked <= SHORTEST_SLEEP_NS || !thread->is_programs)
		return;
	// Frequent looks cost 3% of a core, so a sleep that may have been in a call, such as
	// MPI_Init, starts none.
	if (gap.blocked > in_calls && looks_hurry(gap.blocked - in_calls))
		helper_wake();
	remember_sleep(thread, (struct interval){start, now, blocked, 0, RAW_BLOCKED});
}

// Whether the call enters the timeline and the history by its own timer.
static bool is_in_placed_call(const struct thread_state *thread, uint64_t now)
{
	if (thread->open_site && thread->open_site->is_on_files)
		return true;
	uint64_t since = thread->open_site           ? thread->open_ticks
			 : thread_is_in_call(thread) ? thread->omp->since
						     : now;
	return class_of(ticks_to_ns(ticks_between(since, now))) >= RAW_FIRST_LONG_CLASS;
}

static void remember_sample(struct thread_state *thread, const struct node *node, uint64_t now,
			    uint64_t ns)
{
	if (!is_in_placed_call(thread, now))
		history_add(&thread->comm_events->history,
			    (struct interval){now, now, ns, node->index, RAW_RAN});
	history_take_lead_up(&thread->comm_events->history);
}

// Timers put long MPI calls, calls on files and OpenMP's waits on the timeline.
static uint64_t timed_since(const struct thread_state *thread, uint64_t now)
{
	if (thread->open_site)
		return is_in_placed_call(thread, now) ? thread->open_ticks : now;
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
		thread_close_call(thread,
				  ticks_between(thread->open_ticks, thread->last_sample.ticks));
	if (node && thread->open_site)
		partners_update(&thread->partners, node->index, thread_waiting_since(thread));
	if (node) {
		STORE(thread->last_node, node->index);
		STORE(thread->last_node_ticks, ticks_now());
	}
	return node;
}

static bool is_busy(struct thread_state *thread, const ucontext_t *context)
{
	struct registers registers;
	arch_registers_from(&registers, context);
	return thread_is_busy_at(thread, registers.value[ARCH_SP]);
}

static void charge_kernel(struct thread_state *thread, struct node *node, struct kernel_time time,
			  uint64_t now)
{
	struct tree *tree = &thread->tree;
	uint32_t reason = thread->sleeps.reason ? thread->sleeps.reason : time.reason;
	struct node *cell =
		tree_child(tree, node, RAW_CELL, metric_with_reason(RAW_KERNEL_NS, reason));
	if (!cell)
		return;
	cell_add(cell, time.here_ns);
	if (time.growth_kib)
		tree_charge(tree, node, RAW_GROWTH_KIB, time.growth_kib);
	else if (time.is_refault && reason == REASON_PAGE_FAULT)
		tree_charge(tree, node, RAW_REFAULT_NS, time.here_ns);
	// Samples of user code may lie between, so the time is not known to be in one piece.
	uint64_t start = MIN(thread->last_sample.ticks, thread->last_sample.kernel_ticks);
	thread->last_sample.kernel_ticks = now;
	thread_remember(thread,
			(struct interval){start, now, time.here_ns, cell->index, RAW_IN_KERNEL});
}

// For the sources that do not sample the kernel.
static void record_kernel_time(struct thread_state *thread, struct kernel_time time,
			       const ucontext_t *context)
{
	struct node *node = NULL, *frame_node;
	if (is_busy(thread, context) && time.here_ns) {
		// Our own system calls, as for a file's name.
		cell_add(thread->profiler_cells[RAW_SAMPLED_NS], time.here_ns);
	} else if (time.here_ns && !thread->open_site) {
		struct walker walker;
		walker_from_signal(&walker, thread->stack, context);
		node = locate(thread, &walker, &frame_node);
	}
	if (thread->busy || thread_is_in_call(thread)) {
		if (thread->open_site && !thread->busy)
			polling_add_sample(&thread->polling, time.ns);
		STORE(thread->kernel_ticks.in_calls_ns, thread->kernel_ticks.in_calls_ns + time.ns);
		return;
	}
	charge_kernel(thread, node, time, ticks_now());
	if (time.ns > time.here_ns)
		cell_add(cell_without_place(thread, RAW_KERNEL_NS), time.ns - time.here_ns);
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
	bool is_in_kernel = false;
	if (is_busy(thread, context) || (counting && counting->covers(context))) {
		if (overflow->kind == OVERFLOW_SAMPLE)
			cell_add(thread->profiler_cells[overflow->metric], overflow->weight);
	} else {
		struct walker walker;
		walker_from_signal(&walker, thread->stack, context);
		if (overflow->time_ns && !overflow->in_kernel.reason && !counting &&
		    !thread_is_in_call(thread))
			replays_capture(thread->number, &walker, context, now);
		node = locate(thread, &walker, &frame_node);
		if (thread->open_site)
			polling_add_sample(&thread->polling, overflow->time_ns);
		is_in_kernel = overflow->in_kernel.reason && !thread_is_in_call(thread);
		overflow->in_kernel.here_ns = overflow->weight;
		if (is_in_kernel)
			charge_kernel(thread, node, overflow->in_kernel, now);
		else if (overflow->kind == OVERFLOW_SAMPLE)
			tree_charge(&thread->tree, node, overflow->metric, overflow->weight);
	}
	uint64_t cost = ticks_between(start, ticks_now());
	bool is_of_user_time = node && overflow->time_ns && !is_in_kernel;
	if (is_of_user_time)
		timeline_sample(&thread->timeline, node->index, timed_since(thread, now), now);
	if (tells_time)
		charge_gap(thread, frame_node, now, gap);
	if (is_of_user_time && thread->comm_events)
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

static void take_tick(struct thread_state *thread, struct overflow *overflow,
		      const ucontext_t *context)
{
	bool is_source = thread->events.source == RAW_TIMER;
	if (counting || !(is_source || process.follows_ticks))
		return;
	struct kernel_time time = kernel_ticks_read(&thread->kernel_ticks, context);
	if (is_source && overflow->kind == OVERFLOW_SAMPLE)
		overflow->in_kernel = time;
	else if (!is_source && time.ns)
		record_kernel_time(thread, time, context);
}

void sample_take(struct thread_state *thread, const siginfo_t *info, ucontext_t *context)
{
	// A sleep lets no sample in, so a handler has jumped out of it.
	if (thread->sleeps.since)
		sample_end_sleep(thread, false);
	polling_end_batch(&thread->polling);
	struct overflow overflow = events_explain(&thread->events, info);
	struct overflow hidden = events_explain_hidden(&thread->events, &overflow);
	if (info->si_code == SI_TIMER)
		take_tick(thread, &overflow, context);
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

bool sample_begin_sleep(struct thread_state *thread, uint32_t reason)
{
	polling_end_batch(&thread->polling);
	if (thread->busy || thread_is_in_call(thread) || thread->sleeps.since || counting ||
	    thread_is_cramped_at(thread, (uint64_t)__builtin_frame_address(0)))
		return false;
	thread->sleeps.reason = reason;
	STORE(thread->sleeps.since, ticks_now());
	return true;
}

void sample_end_sleep(struct thread_state *thread, bool is_here)
{
	struct sleeps *sleeps = &thread->sleeps;
	uint64_t start = sleeps->since, now = ticks_now(), ticks = ticks_between(start, now);
	if (!start)
		return;
	STORE(sleeps->since, 0);
	STORE(sleeps->ended, sleeps->ended + ticks);
	thread->polling.last_end += ticks;
	thread->polling.slept += ticks;
	uint64_t ns = ticks_to_ns(ticks);
	if (!is_here)
		sleeps->reason = REASON_UNKNOWN;
	if (!is_here || thread->busy || ns < SHORTEST_SLEEP_NS)
		return;
	thread_set_busy(thread, true);
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	struct node *node;
	locate(thread, &walker, &node);
	struct node *cell = tree_child(&thread->tree, node, RAW_CELL,
				       metric_with_reason(RAW_BLOCKED_NS, sleeps->reason));
	if (cell) {
		cell_add(cell, ns);
		STORE(sleeps->placed_ns, sleeps->placed_ns + ns);
		thread_remember(thread,
				(struct interval){start, now, ns, cell->index, RAW_BLOCKED});
	}
	// So that the next sample does not claim it again.
	if (thread->last_sample.ticks < start) {
		thread->last_sample.ticks += ticks;
		thread->last_sample.clock_ticks += ticks;
		thread->times.at_reading.sleeps++;
	}
	thread_set_busy(thread, false);
}

void sample_last_place(struct thread_state *thread, const ucontext_t *context)
{
	if (thread->busy)
		return;
	// After an overflow the stack pointer is no longer inside the stack, so trust no bounds.
	struct walker walker;
	walker_from_signal(&walker, (struct stack_extent){0, 0}, context);
	STORE(thread->looks.dying_pc, walker.registers.pc);
	struct node *node;
	locate(thread, &walker, &node);
}
