// Makes one thread's measurements add up to its wall time, in two ways that are never added to
// each other. All in ns.
#pragma once

#include "aggregate/raw_reader.h"

struct budget {
	// By the thread's state, as the kernel tells it.
	double user, kernel, waiting, blocked;

	// By what ran: the timed calls, the samples outside them, and what the samples cannot see.
	double calls, openmp;
	double sample_scale; // from a RAW_SAMPLED_NS value outside calls to time
	double cycle_scale;  // the same for a value of event 0
	double outside_kernel, outside_waiting, outside_blocked, unsampled;
};

struct budget budget_of(const struct raw_thread *thread, unsigned rate_hz);
