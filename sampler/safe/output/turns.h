// The ranks of a large job take turns at the file system, so that it gets about as many calls a
// second from any number of them (docs/scale.md). Signal-safe.
#pragma once

#include "sampler/safe/output/trace.h"
#include "sampler/safe/system/process.h"

enum {
	FEWEST_RANKS_IN_TURNS = 100,
	TURN_NS = NS_PER_MS,
	TRACED_TURN_NS = 3 * TURN_NS, // as the trace's file takes calls too
};

// From one of a rank's turns to its next; 0 in a job that takes none.
static inline uint64_t turns_round_ns(void)
{
	if (process.size < FEWEST_RANKS_IN_TURNS)
		return 0;
	return (uint64_t)process.size * (tracing.job_bytes ? TRACED_TURN_NS : TURN_NS);
}

// The last turn that comes by `time_ns`, or else the first of all. Times are CLOCK_MONOTONIC's.
static inline uint64_t turns_last_by(uint64_t time_ns)
{
	uint64_t round_ns = turns_round_ns();
	if (!round_ns)
		return time_ns;
	uint64_t first_ns =
		process.start_ns + round_ns / process.size * (MAX(process.rank, 0) % process.size);
	return time_ns < first_ns ? first_ns : time_ns - (time_ns - first_ns) % round_ns;
}
