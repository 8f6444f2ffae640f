// Turns one raw thread into a row of the threads table and values on the job's contexts.
#pragma once

#include "aggregate/import/events.h"
#include "aggregate/places/places.h"
#include "aggregate/waits/job_logs.h"

struct imported_thread {
	struct thread thread;
	GByteArray *values;
	GByteArray *pauses; // its time off the CPU, which counts only if it turns out to be working
	GBytes *constructs; // profile/construct_values.h, or NULL
	GBytes *timeline, *trace;
	struct thread_log thread_log;
	int64_t complete_stacks;
	unsigned throttled;                 // as from counts_scale
	int *node_contexts, *site_contexts; // the caller's to free
};

// A raw process, and what its numbers are in the profile.
struct imported_process {
	struct raw_process *raw;
	int *modules, *regions;
	struct event_target events[RAW_MAX_EVENTS];
	struct imported_thread *threads; // as those of `raw`
	int64_t modified;                // its file, in seconds since 1970
};

struct imported_thread thread_import(struct places *places, const struct imported_process *process,
				     const struct raw_thread *raw);
