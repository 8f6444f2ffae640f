// Turns one raw thread into a row of the threads table and values on the job's contexts.
#pragma once

#include "aggregate/counts.h"
#include "aggregate/places.h"

struct imported_thread {
	struct thread thread;
	GByteArray *values;
	GByteArray *pauses; // its time off the CPU, which counts only if it turns out to be working
	GBytes *constructs; // aggregate/openmp/constructs.h, or NULL
	GBytes *timeline, *trace;
	int64_t complete_stacks;
	int *node_contexts, *site_contexts; // the caller's to free
};

// A raw process, and what its numbers are in the profile.
struct imported_process {
	const struct raw_process *raw;
	int *modules, *regions;
	struct event_target events[RAW_MAX_EVENTS];
};

// The thread is to be the next in the profile.
struct imported_thread thread_import(struct places *places, const struct imported_process *process,
				     const struct raw_thread *raw);
