#include "aggregate/efficiency.h"

#include <math.h>

// Seconds are of all the threads that make up the ranks' teams.
struct account {
	double threads;
	double longest_s, most_outside_s; // of one rank: its run, and that less MPI
	double outside_s, limited_s, imbalance_s, overhead_s;
	bool has_mpi, has_teams;
};

static const struct thread *thread_of(const struct profile *profile,
				      const struct overview *overview, guint index)
{
	return thread_at(profile, g_array_index(overview->threads, int, index));
}

// A rank's time in MPI is the mean over its threads, with those that its calls keep idle. A thread
// that lives for half of the run is half a thread.
static void add_rank(struct account *account, const struct profile *profile,
		     const struct overview *overview, const struct rank_overview *rank)
{
	double wall_s = 0, lives_s = 0, mpi_s = 0, setup_s = 0;
	for (guint i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++) {
		const struct thread *thread = thread_of(profile, overview, i);
		if (thread->process != rank->process ||
		    (thread->number && !thread->in_teams && thread->mpi_s <= 0))
			continue;
		wall_s = MAX(wall_s, thread->wall_s);
		lives_s += thread->wall_s - MIN(thread->joining_s, thread->blocked_s);
		mpi_s += thread->mpi_s + thread->idle_in_mpi_s;
		setup_s += thread->setup_s;
		account->limited_s += thread->limited_s;
		account->imbalance_s += thread->imbalance_s;
		account->overhead_s += thread->openmp_s - thread->idle_in_mpi_s -
				       thread->limited_s - thread->imbalance_s;
		account->has_mpi |= thread->mpi_s > 0;
		account->has_teams |= thread->in_teams;
	}
	if (wall_s <= 0)
		return;
	double threads = lives_s / wall_s, outside_s = MAX(lives_s - mpi_s, 0);
	account->threads += threads;
	account->outside_s += outside_s;
	account->longest_s = MAX(account->longest_s, wall_s - setup_s);
	account->most_outside_s = MAX(account->most_outside_s, outside_s / threads);
}

static double share(double part, double whole)
{
	return whole > 0 ? CLAMP(part / whole, 0, 1) : NAN;
}

struct efficiency efficiency_of(const struct profile *profile, const struct overview *overview)
{
	struct account account = {0};
	for (guint i = 0; i < overview->ranks->len; i++) {
		const struct rank_overview *rank =
			&g_array_index(overview->ranks, struct rank_overview, i);
		if (rank->rank != NONE)
			add_rank(&account, profile, overview, rank);
	}
	double parallel_s = account.outside_s - account.limited_s;
	double balanced_s = parallel_s - account.imbalance_s;
	// A runtime that is not there loses nothing. One that was not timed may lose anything.
	bool lacks_mpi = !account.has_mpi && overview->rank_count < 2;
	bool is_partly_timed = overview_lacks_openmp_times(overview);
	bool lacks_openmp = !account.has_teams && !is_partly_timed &&
			    overview->openmp_s < overview->all_s / 1000;
	struct efficiency e = {
		.mpi_load_balance =
			share(account.outside_s, account.threads * account.most_outside_s),
		.mpi_communication = share(account.most_outside_s, account.longest_s),
		.openmp_serial = share(parallel_s, account.outside_s),
		.openmp_load_balance = share(balanced_s, parallel_s),
		.openmp_communication = share(balanced_s - account.overhead_s, balanced_s)};
	// The first profiles did not tell the set-up apart.
	if (!account.has_mpi || (!run_of(profile)->has_waits && overview->job.sums.setup_s <= 0))
		e.mpi_load_balance = e.mpi_communication = NAN;
	if (!account.has_teams || is_partly_timed)
		e.openmp_serial = e.openmp_load_balance = e.openmp_communication = NAN;
	e.mpi = e.mpi_load_balance * e.mpi_communication;
	e.openmp = e.openmp_serial * e.openmp_load_balance * e.openmp_communication;
	double unused = lacks_mpi && lacks_openmp ? NAN : 1;
	e.load_balance = (lacks_mpi ? unused : e.mpi_load_balance) *
			 (lacks_openmp ? unused : e.openmp_serial * e.openmp_load_balance);
	e.communication = (lacks_mpi ? unused : e.mpi_communication) *
			  (lacks_openmp ? unused : e.openmp_communication);
	e.parallel = e.load_balance * e.communication;
	return e;
}
