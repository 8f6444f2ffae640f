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

void sample_begin_thread(struct lane *lane)
{
	uint64_t now = ticks_now();
	lane->first_ticks = now;
	timeline_begin_thread(&lane->timeline, now);
	lane->pace =
		(struct pace){.ticks = now, .call_ticks = lane->call_ticks, .clock_ticks = now};
	if (lane->events.is_put_off) // a new thread's clocks start at 0
		lane->times.at_reading =
			(struct gap_clocks){.sampled = lane->times.sampled_ns,
					    .scheduled = events_scheduled_ns(&lane->events)};
	else
		times_divide_gap(&lane->times, 0, 0, events_scheduled_ns(&lane->events));
}

static void charge_pause(struct lane *lane, struct node *near, struct episode episode)
{
	if (!near || episode.ns <= LATE_NS)
		return;
	episode.node = near->index;
	lane_remember(lane, episode);
	tree_charge(&lane->tree, near,
		    episode.activity == RAW_BLOCKED ? RAW_NEAR_OFF_CPU_NS : RAW_NEAR_KERNEL_NS,
		    episode.ns);
}

// On the timeline, the part inside calls is theirs.
static void remember_lost_cpu(struct lane *lane, struct episode episode, uint64_t outside_ns)
{
	if (lane->contacts)
		history_add(&lane->contacts->history, episode);
	episode.ns = outside_ns;
	timeline_add(&lane->timeline, episode);
}

// If more time has passed than the sample stands for, the thread was in the kernel or without its
// CPU somewhere near. Only then, and now and then, are the clocks worth their system calls.
static struct gap measure_gap(struct lane *lane, struct overflow *overflow, uint64_t now)
{
	struct times *times = &lane->times;
	// The timer's sample has the kernel's time in it, and a stall too.
	bool is_timer = lane->events.source == RAW_TIMER;
	uint64_t sure_ns = overflow->time_ns,
		 usual_ns = lane->events.period_ns + process.kernel_tick_ns;
	if (is_timer && sure_ns > usual_ns)
		sure_ns = usual_ns;
	times->sampled_ns += sure_ns;
	uint64_t elapsed = ticks_to_ns(ticks_between(lane->pace.ticks, now));
	uint64_t gap_ns = elapsed > sure_ns + sure_ns / 4 ? elapsed - sure_ns : 0;
	if (!gap_ns && ++times->samples_since_reading < SAMPLES_A_READING)
		return (struct gap){0};
	uint64_t wall_ns = ticks_to_ns(ticks_between(lane->pace.clock_ticks, now));
	lane->pace.clock_ticks = now;
	struct gap gap =
		times_divide_gap(times, gap_ns, wall_ns, events_scheduled_ns(&lane->events));
	if (is_timer && overflow->time_ns > sure_ns) {
		uint64_t beyond = overflow->time_ns - sure_ns;
		overflow->time_ns -= gap.stalled < beyond ? gap.stalled : beyond;
		overflow->weight = overflow->time_ns;
	}
	if (is_timer)
		gap.kernel = 0;
	return gap;
}

static void charge_gap(struct lane *lane, struct node *near, uint64_t now, struct gap gap)
{
	struct pace *pace = &lane->pace;
	uint64_t call_ticks = lane_call_ticks(lane, now), start = pace->ticks;
	uint64_t elapsed = ticks_to_ns(ticks_between(pace->ticks, now));
	uint64_t in_calls = ticks_to_ns(ticks_between(pace->call_ticks, call_ticks));
	uint64_t openmp_ticks = omp_waited_ticks(lane->omp, now);
	uint64_t in_openmp = ticks_to_ns(ticks_between(pace->openmp_ticks, openmp_ticks));
	pace->ticks = now;
	pace->call_ticks = call_ticks;
	pace->openmp_ticks = openmp_ticks;
	if (!elapsed)
		return;

	uint64_t outside = in_calls < elapsed ? elapsed - in_calls : 0;
	uint64_t lost = gap.stalled + gap.off_cpu, lost_outside = scaled(lost, outside, elapsed);
	STORE(lane->times.lost_outside_ns, lane->times.lost_outside_ns + lost_outside);
	if (LOAD(regions.count) && lost > LATE_NS)
		tree_charge(&lane->tree, near, RAW_NEAR_WAITING_NS, lost_outside);
	if (near && lost > LATE_NS)
		remember_lost_cpu(lane,
				  (struct episode){start, now, lost, near->index, RAW_WITHOUT_CPU},
				  lost_outside);
	// OpenMP's waits mostly sleep.
	uint64_t blocked = in_openmp < gap.blocked && in_openmp < elapsed
				   ? scaled(gap.blocked - in_openmp, outside, elapsed - in_openmp)
				   : 0;
	charge_pause(lane, near, (struct episode){start, now, blocked, 0, RAW_BLOCKED});
	charge_pause(lane, near,
		     (struct episode){start, now, scaled(gap.kernel, outside, elapsed), 0,
				      RAW_IN_KERNEL});
}

static bool is_in_long_call(const struct lane *lane, uint64_t now)
{
	uint64_t since = lane->open_site         ? lane->open_ticks
			 : lane_is_in_call(lane) ? lane->omp->since
						 : now;
	return class_of(ticks_to_ns(ticks_between(since, now))) >= RAW_FIRST_LONG_CLASS;
}

// A long call enters the history by its own timer.
static void remember_sample(struct lane *lane, const struct node *node, uint64_t now, uint64_t ns)
{
	if (!is_in_long_call(lane, now))
		history_add(&lane->contacts->history,
			    (struct episode){now, now, ns, node->index, RAW_RAN});
	history_take_trail(&lane->contacts->history);
}

// Timers put long MPI calls and all of OpenMP's waits on the timeline.
static uint64_t timed_since(const struct lane *lane, uint64_t now)
{
	if (lane->open_site)
		return is_in_long_call(lane, now) ? lane->open_ticks : now;
	return lane_is_in_call(lane) ? lane->omp->since : now;
}

// Returns the node that a sample here belongs to, and in *frame_node that of its innermost frame.
static struct node *locate(struct lane *lane, struct walker *walker, struct node **frame_node)
{
	struct node *wait = *frame_node = omp_locate_wait(lane, walker->frame);
	if (wait)
		return wait;
	struct call_site *site = lane->open_site;
	const struct frame *from = site ? site->frame : NULL;
	struct node *node = *frame_node = lane_add_stack(lane, walker, &from);
	if (site && from)
		node = tree_child(&lane->tree, node, RAW_CALL, site->index);
	else if (site) // an error handler has jumped or thrown out of the call
		lane_close_call(lane, lane->pace.ticks);
	if (node) {
		STORE(lane->last_node, node->index);
		STORE(lane->last_node_ticks, ticks_now());
	}
	return node;
}

// Returns the ticks that the stack took. Reading the CPU clock is left out: that is where a thread
// on a crowded core loses it, which would pass for the cost of the sample.
static uint64_t record(struct lane *lane, struct overflow *overflow, const ucontext_t *context,
		       uint64_t now)
{
	bool tells_time = overflow->time_ns || overflow->kind == OVERFLOW_SILENCE;
	struct gap gap = tells_time ? measure_gap(lane, overflow, now) : (struct gap){0};
	uint64_t start = ticks_now();
	struct node *node = NULL, *frame_node = NULL;
	if (lane->busy || (counting && counting->covers(context))) {
		if (overflow->kind == OVERFLOW_SAMPLE)
			cell_add(lane->profiler_cells[overflow->metric], overflow->weight);
	} else {
		struct walker walker;
		walker_from_signal(&walker, lane->stack, context);
		node = locate(lane, &walker, &frame_node);
		if (overflow->kind == OVERFLOW_SAMPLE)
			tree_charge(&lane->tree, node, overflow->metric, overflow->weight);
	}
	uint64_t cost = ticks_between(start, ticks_now());
	if (node && overflow->time_ns)
		timeline_sample(&lane->timeline, node->index, timed_since(lane, now), now);
	if (tells_time)
		charge_gap(lane, frame_node, now, gap);
	if (node && lane->contacts && overflow->time_ns)
		remember_sample(lane, node, now, overflow->time_ns);
	if (!lane_is_in_call(lane))
		STORE(lane->outside_ns, lane->outside_ns + overflow->time_ns);
	return cost;
}

static void take(struct lane *lane, struct overflow overflow, const ucontext_t *context)
{
	uint64_t cost = 0;
	if (overflow.kind == OVERFLOW_SAMPLE || overflow.kind == OVERFLOW_SILENCE)
		cost = record(lane, &overflow, context, ticks_now());
	events_rearm(&lane->events, &overflow, cost);
}

void sample_take(struct lane *lane, const siginfo_t *info, ucontext_t *context)
{
	struct overflow overflow = events_explain(&lane->events, info);
	struct overflow hidden = events_explain_hidden(&lane->events, &overflow);
	take(lane, overflow, context);
	if (hidden.kind != OVERFLOW_NONE)
		take(lane, overflow = hidden, context);
	if (overflow.kind == OVERFLOW_NONE)
		return;
	helper_start_if_wanted();
	if (counting && !counting->covers(context))
		counted_enter(lane, context);
	else if (overflow.time_ns && !lane_is_in_call(lane))
		clock_rate_sample(&lane->clock_rate);
}

void sample_pause(struct lane *lane, uint64_t start_ticks)
{
	uint64_t now = ticks_now(), ticks = ticks_between(start_ticks, now);
	if (lane->busy || lane_is_in_call(lane))
		return;
	lane->polling.last_end += ticks;
	lane->polling.slept += ticks;
	if (ticks_to_ns(ticks) < LONG_PAUSE_NS)
		return;
	lane_set_busy(lane, true);
	counted_pause(); // libunwind cannot be copied, and would leave the thread outside
	struct walker walker;
	walker_from_here(&walker, lane->stack);
	struct node *node;
	locate(lane, &walker, &node);
	charge_pause(lane, node,
		     (struct episode){start_ticks, now, ticks_to_ns(ticks), 0, RAW_BLOCKED});
	if (lane->pace.ticks < start_ticks) { // so that the next sample does not claim it again
		lane->pace.ticks += ticks;
		lane->pace.clock_ticks += ticks;
		lane->times.at_reading.sleeps++;
	}
	lane_set_busy(lane, false);
	counted_resume(lane);
}

void sample_last_place(struct lane *lane, const ucontext_t *context)
{
	if (lane->busy)
		return;
	// After an overflow the stack pointer is no longer inside the stack, so trust no bounds.
	struct walker walker;
	walker_from_signal(&walker, (struct stack_extent){0, 0}, context);
	struct node *node;
	locate(lane, &walker, &node);
}
