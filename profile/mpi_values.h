// What is known of one thread's MPI calls beyond their time.
#pragma once

#include "profile/blob.h"

enum mpi_value_kind {
	MPI_DURATIONS = RAW_BY_DURATION, // class, calls, ns
	MPI_SIZES = RAW_BY_SIZE,         // class, messages, bytes
	MPI_TRAFFIC,                     // no context; the peer as class, messages, bytes
	MPI_UNKNOWN,                     // ns of calls of which it is not known whether they waited
	MPI_WAIT,                        // a wait_kind as class, the calls that hold most of it, ns
	MPI_VALUE_KINDS,
};

struct mpi_value {
	int kind, context, class;
	uint64_t count, amount;
	// Only for a wait.
	uint64_t estimated_ns, between_polls_ns;
	int is_sporadic;
	struct cause cause;
};

extern const struct blob_format mpi_value_format;

void mpi_values_append(GByteArray *packed, struct mpi_value value);
bool mpi_values_next(struct cursor *cursor, struct mpi_value *value);
// Sets the thread's wait_s and unknown_s from its values, and takes its waiting out of setup_s.
void mpi_values_add_up(const struct profile *profile, int thread);
