// One perf_event of the calling thread, whose overflows arrive as SAMPLE_SIGNAL. Signal-safe.
#pragma once

#include "sampler/safe/system/process.h"

struct counter_reading {
	uint64_t count, enabled_ns, running_ns;
};

struct counter {
	int fd; // 0 while closed: ours are never that low
	uint64_t id;
	uint64_t period;
	bool is_new;                            // its period has not been chosen by its samples yet
	bool needs_restart;                     // for a new period to begin
	struct counter_reading last, of_closed; // `last` is of the open descriptor alone

	// Since the period was last chosen.
	uint32_t batch_samples;
	struct counter_reading batch_start;

	uint64_t armed;   // the count at the last counter_grant_one or counter_set_period
	uint64_t charged; // the count up to which samples stand for it
	uint64_t stratum; // how many counts from there on the next sample stands for; 0 if fixed

	uint64_t samples, time_samples; // its own and the time source's, since it was opened
	struct counter_reading watched; // when its rate was last checked
};

// Returns 0 or minus the error number. It counts from counter_enable or counter_grant_one on.
int counter_open(struct counter *counter, const struct event_spec *spec, uint64_t period);
// Leaves the descriptor alone if it has become the program's.
void counter_close(struct counter *counter);
// False if the descriptor is no longer ours. Even one whose signal has just come may not be, as a
// forked child's copy keeps the event alive.
bool counter_read(struct counter *counter);

// These requests mean nothing to a file of the program's.
void counter_enable(struct counter *counter);
// The kernel stops the event at its next overflow.
void counter_grant_one(struct counter *counter);
// The next overflow comes after that many counts from now.
void counter_set_period(struct counter *counter, uint64_t period);
