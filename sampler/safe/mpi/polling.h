// A loop of tests or probes that find nothing, with no work between them, is one wait. Reading the
// clock would double a quick poll, so such a loop's polls come in batches that are counted but not
// timed. The clock is read between batches, and samples tell how much of them was inside the calls.
// Signal-safe.
#pragma once

#include "sampler/safe/system/sys.h"

struct polling {
	uint32_t untimed,
		granted;   // polls of this batch so far, and the most; any thread may zero that
	bool is_quick;     // the loop is, so samples give the time in its polls
	bool is_untimed;   // the open call, if there is one
	bool has_failed;   // the open call has
	uint64_t start;    // of the loop; 0 if there is none
	uint64_t last_end; // of its last timed poll, or of a sleep after that
	uint64_t slept;    // since that poll
	uint64_t first_failure; // since the last call that was no failed poll; 0 if there is none
	uint64_t polls, period; // of the loop, and its ticks a poll
	struct call_site *site; // of its last poll
	uint64_t sampled_ns;    // what a sample in the open call stands for
	int64_t owed;           // ticks that samples gave to polls, beyond their lengths
	uint64_t timed_until;
};

static inline bool polling_is_granted(const struct polling *polling)
{
	return polling->untimed < LOAD(polling->granted);
}

// The thread was interrupted or has slept, so the open poll ends by the clock, and the next begins
// so.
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
// For a poll that found nothing, and any call after one. Returns when the wait began that it may
// end.
uint64_t polling_follow(struct polling *polling, struct call_site *site, struct polled_call call);
