// The parts of a program for three ranks that makes every timed call within one job.
#pragma once

#include "expect.h"

// With -DLARGE, the test renames each call to its large-count form.
#ifdef LARGE
typedef MPI_Count count_type;
typedef MPI_Aint start_type;
#else
typedef int count_type, start_type;
#endif

#define RANKS 3
#define NEXT ((RANK + 1) % RANKS)
#define PREVIOUS ((RANK + RANKS - 1) % RANKS)

// A collective, then its nonblocking twin, with the same arguments and bytes.
#define BOTH(bytes, call, twin, ...)                                                               \
	do {                                                                                       \
		MPI_Request started;                                                               \
		MOVES(bytes, call(__VA_ARGS__));                                                   \
		MOVES(bytes, twin(__VA_ARGS__, &started));                                         \
		COUNTS(MPI_Wait(&started, MPI_STATUS_IGNORE));                                     \
	} while (0)

void point_to_point(void);
void collectives(void);
void communicators(void);
void one_sided(void);
void files(void);
