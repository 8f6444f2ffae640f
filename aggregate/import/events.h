// Turns the processes' events into the profile's metrics, and says which could not be counted.
#pragma once

#include "aggregate/raw/reader.h"
#include "profile/profile.h"

// What one count of a process's event adds to: a flop event to the flops, and maybe to the vector
// flops.
struct event_target {
	int metric, second_metric; // or NONE
	double factor;
};

void counts_add_process(struct profile *profile, const struct raw_process *raw,
			struct event_target targets[RAW_MAX_EVENTS]);
// Puts in `scales` what turns each event's samples into its exact total. Returns a bit for each
// event that the kernel may have throttled.
unsigned counts_scale(const struct raw_process *process, const struct raw_thread *raw,
		      const struct event_target *targets, double scales[RAW_MAX_EVENTS]);
// Adds the thread's exact totals.
void counts_add_thread(struct profile *profile, int id, const struct raw_process *process,
		       const struct raw_thread *raw, const struct event_target *targets,
		       unsigned throttled);
// Once all threads are in: decides which metrics were measured, and leaves notes.
void counts_finish(struct profile *profile);
