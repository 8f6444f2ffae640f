#include "sampler/safe/mpi/polling.h"

#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/process.h"

enum {
	LONGEST_GAP_NS = 2 * NS_PER_US,
	POLLS_BEFORE_BATCH = 8,
	// Work that is no longer than a batch can hide in it.
	LONGEST_BATCH_NS = 8 * NS_PER_US,
	// Where the kernel's time is not sampled, a poll must be too quick to hold a system call.
	LONGEST_USER_POLL_NS = 150,
	// A batch that overran may have held work, a long call or lost CPU. Once such time is over
	// 3% of the recent past, every poll is timed. A longer overrun would have had samples.
	LEAST_OVERRUN_NS = 100 * NS_PER_US,
	MOST_OVERRUN_NS = 16 * NS_PER_MS,
	TIMED_PER_OVERRUN = 32,
	MOST_CREDIT_NS = 128 * NS_PER_MS,
};

static void note_overrun(struct polling *polling, uint64_t now, uint64_t overrun)
{
	uint64_t from =
		MAX(polling->timed_until, ticks_between(ticks_from_ns(MOST_CREDIT_NS), now));
	polling->timed_until =
		from + TIMED_PER_OVERRUN * MIN(overrun, ticks_from_ns(MOST_OVERRUN_NS));
}

struct polled_call polling_estimate(struct polling *polling, uint64_t start, uint64_t end)
{
	uint64_t earlier = polling->is_untimed ? --polling->batch_polls * polling->period : 0;
	uint64_t length = ticks_between(start + earlier, end),
		 ticks = polling->sampled_ns ? MAX(ticks_from_ns(polling->sampled_ns), length) : 0;
	if (polling->is_untimed && LOAD(polling->granted)) {
		// No sample came, so what is too long for the loop may be work before the call.
		if (ticks_to_ns(ticks_between(earlier, length)) > LONGEST_GAP_NS) {
			note_overrun(polling, end, length);
			length = MIN(length, polling->period);
		}
	} else if (ticks_to_ns(length) > LEAST_OVERRUN_NS) {
		// Only a long poll's timer counts: a short one's holds the caller's cache misses
		// too.
		ticks = polling->is_untimed ? MAX(ticks, length) : length;
	}
	polling->excess += (int64_t)(ticks - length);
	return (struct polled_call){end - length, end, ticks};
}

// Returns the ticks of the `gap` before `start` that the batch explains.
static uint64_t close_batch(struct polling *polling, uint64_t gap, uint64_t start)
{
	uint64_t expected = polling->batch_polls * polling->period, ticks = MIN(expected, gap);
	uint64_t overrun = gap - ticks;
	if (polling->batch_polls && ticks_to_ns(overrun) > LEAST_OVERRUN_NS)
		note_overrun(polling, start, overrun);
	polling->loop_polls += polling->batch_polls;
	return ticks;
}

// A batch is as long as a gap may be, or as the loop so far, so a short loop cannot pass for a long
// one.
static void begin_batch(struct polling *polling, struct call_site *site)
{
	if (polling->loop_polls < POLLS_BEFORE_BATCH || trace_is_on())
		return;
	polling->period =
		ticks_between(polling->start, polling->last_end) / polling->loop_polls + 1;
	uint64_t ns = ticks_to_ns(polling->period) + 1;
	polling->is_quick = ns < (process.follows_ticks ? LONGEST_GAP_NS : LONGEST_USER_POLL_NS);
	if (!polling->is_quick || polling->last_end < polling->timed_until)
		return;
	polling->site = site;
	polling->is_untimed = true;
	STORE(polling->granted,
	      MIN(MAX(polling->loop_polls, LONGEST_GAP_NS / ns), LONGEST_BATCH_NS / ns));
}

// A loop's time is either in its polls or between them. So the polls' excess comes off the time
// between, and what that cannot cover yet comes off later gaps.
static void add_time_between_polls(struct polling *polling, struct call_site *site, uint64_t gap)
{
	int64_t available = (int64_t)(site->between_polls_ticks + gap);
	int64_t taken = MIN(polling->excess, available);
	polling->excess -= taken;
	STORE(site->between_polls_ticks, available - taken);
}

uint64_t polling_follow(struct polling *polling, struct call_site *site, struct polled_call call)
{
	polling_end_batch(polling);
	uint64_t gap = ticks_between(polling->last_end, call.start);
	uint64_t in_batch = polling->is_quick ? close_batch(polling, gap, call.start) : 0;
	polling->batch_polls = 0;
	polling->is_quick = polling->is_untimed = false;
	polling->sampled_ns = 0;
	bool is_poll = polling->has_failed || site->failed_polls;
	bool goes_on = polling->start && is_poll &&
		       ticks_to_ns(ticks_between(2 * in_batch, gap)) <
			       (polling->slept ? 10 : 1) * LONGEST_GAP_NS;
	if (is_poll)
		add_time_between_polls(polling, site, goes_on ? gap + polling->slept : in_batch);
	uint64_t began = goes_on ? polling->start : call.start;
	polling->last_end = call.end;
	polling->slept = 0;
	if (!polling->has_failed) {
		polling->start = 0;
		STORE(polling->first_failure, 0);
		return began;
	}
	STORE(site->failed_polls, site->failed_polls + 1);
	STORE(site->failed_ticks, site->failed_ticks + call.ticks);
	if (!polling->first_failure)
		STORE(polling->first_failure, call.start);
	polling->start = began;
	polling->loop_polls = goes_on ? polling->loop_polls + 1 : 1;
	begin_batch(polling, site);
	return began;
}
