// A loop of tests or probes that find nothing, with no work between them, is one wait. Reading the
// clock would double a quick poll, so such a loop's polls come in batches that are counted but not
// timed. The clock is read between batches, and samples tell how much of them was inside the calls.
// Signal-safe.
#pragma once

#include "sampler/safe/system/sys.h"

// Times are ticks.
struct polling {
	uint32_t batch_polls;   // so far
	uint32_t granted;       // the most polls of this batch; any thread may set it to 0
	bool is_quick;          // samples, and not timers, give the time in the loop's polls
	bool is_untimed;        // the open call, if there is one, belongs to a batch
	bool has_failed;        // the open call is a poll that found nothing
	uint64_t start;         // of the loop; 0 if there is none
	uint64_t last_end;      // of the loop's last timed poll, plus `slept`
	uint64_t slept;         // since that poll
	uint64_t first_failure; // the start of the failed polls since any other call; 0 if none
	uint64_t loop_polls;    // before this batch
	uint64_t period;        // from one of the loop's polls to the next
	struct call_site *site; // of the loop's last poll
	uint64_t sampled_ns;    // what a sample in the open call stands for
	int64_t excess;         // what polls have counted for beyond their lengths, or below
	uint64_t timed_until;   // no batch begins before this, as batches have overrun
};

static inline bool polling_is_granted(const struct polling *polling)
{
	return polling->batch_polls < LOAD(polling->granted);
}

// The end of the open poll then reads the clock, and so does the start of the next.
static inline void polling_end_batch(struct polling *polling)
{
	STORE(polling->granted, 0);
}

// For a sample inside the open call.
static inline void polling_add_sample(struct polling *polling, uint64_t ns)
{
	if (polling->is_quick)
		polling->sampled_ns = MAX(polling->sampled_ns, ns);
}

struct polled_call {
	uint64_t start, end;
	uint64_t ticks; // what it counts for
};

// For an untimed poll that has found something or was interrupted, and a quick loop's timed ones.
struct polled_call polling_estimate(struct polling *polling, uint64_t start, uint64_t end);
// For a poll that found nothing, and any call after one. Returns the start of the loop if the call
// belongs to it, or else the call's own start.
uint64_t polling_follow(struct polling *polling, struct call_site *site, struct polled_call call);
