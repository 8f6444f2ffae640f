// Figures about the job and each rank as a whole, for a selection of threads.
#pragma once

#include "analysis/rates.h"
#include "analysis/selection.h"

struct rank_overview {
	int rank;                         // NONE for the processes outside the ranks
	int process;                      // the rank's program
	int working_threads;              // the most at once
	guint first_thread, thread_count; // among the overview's
	double programs_s;                // the lives of its MPI programs, added up
	int64_t peak_kib;                 // of its largest process
	// Wall time is the longest thread's; the rest are sums, with pauses of working threads
	// alone.
	struct thread sums;
};

struct overview {
	GArray *threads;          // the ids of those selected
	GArray *ranks;            // struct rank_overview
	struct rank_overview job; // the sums of their times and memory
	int rank_count, most_threads, fewest_threads;
	double all_s;              // what every share is a share of
	double time_s[TIME_KINDS]; // OpenMP's includes the samples in its library
	int compiler;              // of most of the user's compute time, or NONE
};

void overview_init(struct overview *overview, const struct profile *profile,
		   const struct selection *selection);
void overview_deinit(struct overview *overview);

// The time of OpenMP and of I/O is known only for threads in which they were timed.
static inline bool thread_measures(const struct thread *thread, enum time_kind kind)
{
	return (kind != TIME_OPENMP || thread->in_teams) && (kind != TIME_IO || thread->times_io);
}

// Whether enough work was done in untimed OpenMP regions to move an efficiency by a point.
static inline bool overview_lacks_openmp_times(const struct overview *overview)
{
	return overview->job.sums.untimed_s > overview->all_s / 100;
}

// For each process, the thread that tells best where it was at the end, or NONE: the one that
// crashed, or else the one that had been longest in a timed call. The caller frees the array.
int *overview_telling_threads(const struct overview *overview, const struct profile *profile);

// The exact counts of a run of the overview's threads.
struct totals overview_totals(const struct overview *overview, const struct profile *profile,
			      guint first, guint count, double wall_s);
