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

// The test defines MPI_4 and MPI_4_1 if the MPI has those calls. Open MPI 4 has persistent
// collectives under other names, to which the test then renames them.
#if defined(OPEN_MPI) && !defined(MPI_4)
#include <mpi-ext.h>
#endif

// A collective, its nonblocking twin and its persistent form, with the same arguments and bytes.
#define BOTH(bytes, call, twin, ...)                                                               \
	do {                                                                                       \
		MPI_Request started;                                                               \
		MOVES(bytes, call(__VA_ARGS__));                                                   \
		MOVES(bytes, twin(__VA_ARGS__, &started));                                         \
		COUNTS(MPI_Wait(&started, MPI_STATUS_IGNORE));                                     \
		IF_PERSISTENT(COUNTS(call##_init(__VA_ARGS__, MPI_INFO_NULL, &started));           \
			      MOVES(bytes, MPI_Start(&started));                                   \
			      COUNTS(MPI_Wait(&started, MPI_STATUS_IGNORE));                       \
			      COUNTS(MPI_Request_free(&started));)                                 \
	} while (0)
#if defined(MPI_4) || defined(MPI_Barrier_init)
#define IF_PERSISTENT(...) __VA_ARGS__
#else
#define IF_PERSISTENT(...)
#endif

void point_to_point(void);
void collectives(void);
void communicators(void);
void one_sided(void);
void files(void);
void newer(void);
