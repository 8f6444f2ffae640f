// Makes one thread's measurements add up to its wall time, in two ways that are never added to
// each other. All in ns.
#pragma once

#include "aggregate/raw/reader.h"
#include "profile/kinds.h"

struct reconciled_times {
	// By the thread's state, as the kernel tells it.
	double user, kernel, no_cpu, blocked;

	// By what ran: the timed calls, the samples outside them, and what the samples cannot see.
	double calls[TIME_KINDS];
	double sample_scale; // from a RAW_SAMPLED_NS value outside calls to time
	double cycle_scale;  // the same for a value of event 0, if the thread is timed by cycles
	double own_share;    // of the samples under RAW_MARK_PROFILER, what no timer holds too
	double kernel_scale, blocked_scale; // the same for the cells of a state that have a place
	double unplaced[STATES];            // outside calls
};

struct reconciled_times reconcile_times(const struct raw_thread *thread, unsigned rate_hz);
