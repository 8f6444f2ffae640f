// The kinds of function in a profile, the kinds of time that they hold, and the states that have
// time without being code. A new kind of timed call is an entry in enum function_kind and in enum
// time_kind, and a row of each one's table in kinds.c.
#pragma once

#include "base/none.h"

#include <stdbool.h>

// Stored in profile.db, so new ones go last.
enum function_kind {
	FUNCTION_CODE,
	FUNCTION_MPI,
	FUNCTION_STATE,  // "[kernel]": time outside the program's code, below the code that caused
			 // it
	FUNCTION_MARK,   // "[incomplete stack]": stands for callers that are missing
	FUNCTION_OPENMP, // "omp barrier": its own time is what threads lost there
	FUNCTION_IO,
	FUNCTION_KINDS,
};

// What ran. All but TIME_COMPUTE are measured with timers.
enum time_kind {
	TIME_COMPUTE,
	TIME_MPI,
	TIME_OPENMP,
	TIME_IO,
	TIME_KINDS,
};

extern const struct function_kind_row {
	const char *name;   // in JSON
	const char *module; // the name that stands for its module, or NULL
	int time;           // enum time_kind, or NONE
	bool has_calls;     // the sampler counts its calls and their bytes
} function_kinds[FUNCTION_KINDS];

extern const struct time_kind_row {
	const char *key, *heading; // in JSON, and in tables and the verdict
	enum function_kind function;
	int since; // the version of profile.db that added its columns, if not the oldest
} time_kinds[TIME_KINDS];

static inline bool function_kind_is_timed(enum function_kind kind)
{
	return function_kinds[kind].time > TIME_COMPUTE;
}

enum state {
	STATE_KERNEL,
	STATE_NO_CPU,
	STATE_BLOCKED,
	STATE_UNSAMPLED,
	STATE_PROFILER,
	STATES,
};

// Of the function that stands for each.
extern const char *const state_names[STATES];

#define MARK_INCOMPLETE "[incomplete stack]"
