// OpenMP's constructs in a profile: their names, and each thread's values for them.
#pragma once

#include "profile/blob.h"

#define OPENMP_ALONE "omp parallel (1 thread)"

// "omp barrier", as a function; and "barrier".
const char *construct_function_name(enum raw_construct_kind kind);
const char *construct_name(enum raw_construct_kind kind);
bool function_is_construct(const struct profile *profile, int function,
			   enum raw_construct_kind kind);
bool construct_is_mutex(enum raw_construct_kind kind);

static inline double construct_lost_s(const struct construct_row *row)
{
	return row->imbalance_s + row->synchronisation_s + row->limited_s + row->management_s;
}

// The part of its management that is more than waking a thread takes: the making of threads, or
// one without a CPU.
static inline double construct_delay_s(const struct construct_row *row)
{
	const double most_s = 100e-6;
	return row->kind < RAW_OMP_IDLE
		       ? MAX(row->management_s - most_s * row->count * row->threads, 0)
		       : 0;
}

// Idle threads and the runtime's own code have none: they are among the thread's times.
struct construct_value {
	int kind, location;
	int holder;  // a location, or NONE
	int context; // where most of its waiting is, or NONE
	int region;
	uint64_t totals[RAW_ABSENT_NS], lost_ns[RAW_OVERHEADS];
};

extern const struct blob_format construct_value_format;

static inline bool construct_values_next(struct cursor *cursor, struct construct_value *value)
{
	return blob_next(cursor, &construct_value_format, value);
}
