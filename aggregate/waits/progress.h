// Most MPIs move data only while the ranks at both ends are inside MPI, in whichever call. So a
// call may wait for a partner that has posted its side long ago, or that is only a target.
#pragma once

#include "aggregate/waits/job_logs.h"

enum {
	MOST_CALLS_TRIED = 256 // bounds the search where the partner polls
};

// A call that is longer has waited, unless a partner's call shows that data moved meanwhile.
static const int64_t LONG_CALL_NS = 1 << (RAW_FIRST_LONG_CLASS - 1);

// Whether a call that ended at `end` was waiting for what came at `arrival`, after nothing had
// come since `from`. If it goes on for long afterwards, it may have been moving data all along.
static inline bool ends_promptly(int64_t from, int64_t arrival, int64_t end)
{
	const int64_t times_as_long = 4; // the wait, against what the call took after the arrival
	return arrival - from >= LONG_CALL_NS && arrival - from > times_as_long * (end - arrival);
}

struct progress {
	const struct comm_event *back; // the call with which the partner came back to MPI, or NULL
	bool was_outside;              // for long, as far as its logged calls show
};

// What the partner's thread did from `from` until our call's `end`.
struct progress progress_of(const struct thread_log *partner, int64_t from, int64_t end);
