#include "analysis/efficiency.h"

#include <math.h>

// The ranks of one MPI job, which wait for each other and for no one else.
struct world {
	double threads;
	double longest_s, most_outside_s; // of one rank: its run, and that less MPI
	int last_rank;
};

// Seconds are of all the threads that make up the ranks' teams.
struct account {
	struct world *worlds;
	double outside_s, limited_s, imbalance_s, overhead_s;
	bool has_mpi, has_teams;
	bool mixes_worlds; // as a profile of version 2 may
};

static const struct thread *thread_of(const struct profile *profile,
				      const struct overview *overview, guint index)
{
	return thread_at(profile, g_array_index(overview->threads, int, index));
}

// A rank's time in MPI is the mean over its threads, with those that its calls keep idle. A thread
// that lives for half of the run is half a thread.
static void add_program(struct account *account, const struct profile *profile,
			const struct overview *overview, guint first, guint end)
{
	const struct process *process =
		process_at(profile, thread_of(profile, overview, first)->process);
	if (process->rank == NONE || (!process->is_main && process->mpi_state == RAW_MPI_NONE))
		return;
	double wall_s = 0, lives_s = 0, mpi_s = 0, setup_s = 0;
	for (guint i = first; i < end; i++) {
		const struct thread *thread = thread_of(profile, overview, i);
		if (thread->number && !thread->in_teams && thread->time_s[TIME_MPI] <= 0)
			continue;
		// Loading MPI's libraries can take as long as MPI_Init. Workers were idle
		// meanwhile.
		double before_s = thread->number ? MIN(process->before_mpi_s, thread->limited_s)
						 : MIN(process->before_mpi_s, thread->wall_s);
		wall_s = MAX(wall_s, thread->wall_s - before_s);
		lives_s += thread->wall_s - before_s - MIN(thread->joining_s, thread->blocked_s);
		mpi_s += thread->time_s[TIME_MPI] + thread->idle_in_mpi_s;
		setup_s += thread->setup_s;
		account->limited_s += thread->limited_s - (thread->number ? before_s : 0);
		account->imbalance_s += thread->imbalance_s;
		account->overhead_s += thread->time_s[TIME_OPENMP] - thread->idle_in_mpi_s -
				       thread->limited_s - thread->imbalance_s;
		account->has_mpi |= thread->time_s[TIME_MPI] > 0;
		account->has_teams |= thread->in_teams;
	}
	if (wall_s <= 0)
		return;
	double threads = lives_s / wall_s, outside_s = MAX(lives_s - mpi_s, 0);
	struct world *world = &account->worlds[process->world];
	account->mixes_worlds |= world->threads > 0 && world->last_rank == process->rank;
	account->outside_s += outside_s;
	world->last_rank = process->rank;
	world->threads += threads;
	world->longest_s = MAX(world->longest_s, wall_s - setup_s);
	world->most_outside_s = MAX(world->most_outside_s, outside_s / threads);
}

static double share(double part, double whole)
{
	return whole > 0 ? CLAMP(part / whole, 0, 1) : NAN;
}

struct efficiency efficiency_of(const struct profile *profile, const struct overview *overview)
{
	int most_worlds = profile_count(profile, TABLE_PROCESSES);
	g_autofree struct world *worlds = g_new0(struct world, most_worlds + 1);
	struct account account = {.worlds = worlds};
	for (guint first = 0, end = 0; first < overview->threads->len; first = end) {
		while (end < overview->threads->len &&
		       thread_of(profile, overview, end)->process ==
			       thread_of(profile, overview, first)->process)
			end++;
		add_program(&account, profile, overview, first, end);
	}
	double all_s = 0, if_as_slowest_s = 0;
	for (int id = 0; id < most_worlds; id++) {
		all_s += worlds[id].threads * worlds[id].longest_s;
		if_as_slowest_s += worlds[id].threads * worlds[id].most_outside_s;
	}
	double parallel_s = account.outside_s - account.limited_s;
	double balanced_s = parallel_s - account.imbalance_s;
	// A runtime that is not there loses nothing. One that was not timed may lose anything.
	bool lacks_mpi = !account.has_mpi && overview->rank_count < 2;
	bool is_partly_timed = overview_lacks_openmp_times(overview);
	bool lacks_openmp = !account.has_teams && !is_partly_timed &&
			    overview->time_s[TIME_OPENMP] < overview->all_s / 1000;
	struct efficiency e = {.mpi_load_balance = share(account.outside_s, if_as_slowest_s),
			       .mpi_communication = share(if_as_slowest_s, all_s),
			       .openmp_serial = share(parallel_s, account.outside_s),
			       .openmp_load_balance = share(balanced_s, parallel_s),
			       .openmp_communication =
				       share(balanced_s - account.overhead_s, balanced_s)};
	if (!account.has_mpi || account.mixes_worlds)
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
