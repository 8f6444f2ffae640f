// Turns one raw thread into a row of the threads table and values on the job's contexts.
#pragma once

#include "aggregate/places.h"
#include "aggregate/raw_reader.h"

struct imported_thread {
	struct thread thread;
	GByteArray *values;
	GByteArray *pauses; // its time off the CPU, which counts only if it turns out to be working
	int64_t complete_stacks;
};

// `modules` holds the id of each of the process's modules.
struct imported_thread thread_import(struct places *places, const struct raw_process *process,
				     const int *modules, const struct raw_thread *raw);
