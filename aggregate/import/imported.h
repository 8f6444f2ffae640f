// A raw file's process and threads, in the terms of the profile.
#pragma once

#include "aggregate/import/events.h"
#include "aggregate/places/places.h"
#include "aggregate/waits/job_logs.h"

struct imported_thread {
	struct thread thread;
	GByteArray *values;
	GByteArray *pauses; // its time off the CPU, which counts only if it turns out to be working
	struct thread_values blobs; // those that need no other thread or process
	struct thread_log thread_log;
	GArray *partners; // struct partner, or NULL
	int64_t complete_stacks;
	unsigned throttled; // as from counts_scale
};

struct imported_process {
	struct raw_process *raw;
	int *modules, *regions; // ids, by their numbers in `raw`
	struct event_target events[RAW_MAX_EVENTS];
	struct imported_thread *threads; // as those of `raw`
};

// A reference is a raw module's index + 1, or 0.
static inline int process_module(const struct imported_process *process, uint32_t reference)
{
	return reference ? process->modules[reference - 1] : NONE;
}

static inline int process_region(const struct imported_process *process, uint32_t number)
{
	return number <= process->raw->regions->len ? process->regions[number] : NONE;
}
