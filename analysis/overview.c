#include "analysis/overview.h"

#include "analysis/work_sharing.h"

static void add_thread(struct rank_overview *rank, const struct profile *profile,
		       const struct thread *thread)
{
	const struct process *process = process_at(profile, thread->process);
	struct thread *sums = &rank->sums;
	if (rank->process == NONE || process->is_main)
		rank->process = thread->process;
	rank->thread_count++;
	rank->peak_kib = MAX(rank->peak_kib, MIN(process->peak_kib, 1LL << 40));
	// The scripts around a program come and go, and are not what "threads a rank" means.
	if (thread->working && process->is_main &&
	    (!thread->at_once || rank->working_threads < thread->at_once))
		rank->working_threads++;
	// A job script may have run several MPI programs in turn.
	if (process->mpi_state != RAW_MPI_NONE && !thread->number)
		rank->programs_s += thread->wall_s;
	sums->wall_s = MAX(sums->wall_s, thread->wall_s);
	sums->user_s += thread->user_s;
	sums->kernel_s += thread->kernel_s;
	if (thread->working) {
		sums->no_cpu_s += thread->no_cpu_s;
		sums->blocked_s += thread->blocked_s;
	}
	for (int kind = 0; kind < TIME_KINDS; kind++)
		sums->time_s[kind] += thread->time_s[kind];
	sums->untimed_s += MIN(thread->untimed_s, thread->time_s[TIME_COMPUTE]);
	sums->in_teams |= thread->in_teams;
	sums->times_io |= thread->times_io;
	sums->wait_s += thread->wait_s;
	sums->unknown_s += thread->unknown_s;
	sums->setup_s += thread->setup_s;
	sums->samples += CLAMP(thread->samples, 0, INT32_MAX);
}

static void add_ranks(struct overview *overview, const struct profile *profile)
{
	struct rank_overview *rank = NULL;
	for (guint i = 0; i < overview->threads->len; i++) {
		int id = g_array_index(overview->threads, int, i);
		if (!rank || rank->rank != thread_rank(profile, id)) {
			g_array_append_vals(
				overview->ranks,
				&(struct rank_overview){.rank = thread_rank(profile, id),
							.process = NONE,
							.first_thread = i},
				1);
			rank = &g_array_index(overview->ranks, struct rank_overview,
					      overview->ranks->len - 1);
		}
		add_thread(rank, profile, thread_at(profile, id));
		add_thread(&overview->job, profile, thread_at(profile, id));
	}
	overview->job.peak_kib = 0;
	for (guint i = 0; i < overview->ranks->len; i++) {
		rank = &g_array_index(overview->ranks, struct rank_overview, i);
		int threads = MAX(rank->working_threads, 1);
		if (rank->rank == NONE)
			continue;
		rank->sums.wall_s = MAX(rank->sums.wall_s, rank->programs_s);
		overview->job.sums.wall_s = MAX(overview->job.sums.wall_s, rank->sums.wall_s);
		overview->job.peak_kib += rank->peak_kib;
		overview->most_threads = MAX(overview->most_threads, threads);
		overview->fewest_threads =
			overview->rank_count++ ? MIN(overview->fewest_threads, threads) : threads;
	}
}

static void add_functions(struct overview *overview, const struct profile *profile)
{
	g_autofree double *by_compiler =
		g_new0(double, profile_count(profile, TABLE_COMPILERS) + 1);
	double users_s = 0;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		if (row->key.view != VIEW_FUNCTIONS)
			continue;
		const struct function *function = function_at(profile, row->key.function);
		overview->all_s += row->time.self;
		int kind = function_kinds[function->kind].time;
		if (kind == TIME_COMPUTE && module_is_openmp(profile, function->module))
			kind = TIME_OPENMP;
		if (kind != NONE)
			overview->time_s[kind] += row->time.self;
		// A libgomp that is linked into the program is known only by its workers' routine.
		if (g_str_equal(function->name, "gomp_thread_start"))
			overview->job.sums.untimed_s =
				MAX(overview->job.sums.untimed_s, row->time.total);
		if (!function_is_users(profile, row->key.function))
			continue;
		// A little for what it called, so that a program that lives in libraries has a
		// compiler too.
		double weight = row->time.self + row->time.total / 1000;
		users_s += weight;
		if (function->compiler != NONE)
			by_compiler[function->compiler] += weight;
	}
	const double least_share = 0.25; // with less, no compiler is the program's
	double most = least_share * users_s;
	for (int id = 0; id < profile_count(profile, TABLE_COMPILERS); id++)
		if (by_compiler[id] > most) {
			most = by_compiler[id];
			overview->compiler = id;
		}
}

void overview_init(struct overview *overview, const struct profile *profile,
		   const struct selection *selection)
{
	*overview =
		(struct overview){.threads = selection_threads(selection, profile),
				  .ranks = g_array_new(FALSE, FALSE, sizeof(struct rank_overview)),
				  .job.rank = NONE,
				  .compiler = NONE};
	add_ranks(overview, profile);
	add_functions(overview, profile);
}

void overview_deinit(struct overview *overview)
{
	g_array_unref(overview->threads);
	g_array_unref(overview->ranks);
}

int *overview_telling_threads(const struct overview *overview, const struct profile *profile)
{
	int count = profile_count(profile, TABLE_PROCESSES), *telling = g_new(int, count + 1);
	for (int process = 0; process < count; process++)
		telling[process] = NONE;
	for (guint i = 0; i < overview->threads->len; i++) {
		int id = g_array_index(overview->threads, int, i);
		const struct thread *thread = thread_at(profile, id);
		int *best = &telling[thread->process];
		const struct thread *rival = *best == NONE ? NULL : thread_at(profile, *best);
		if (!rival || thread->ended_process ||
		    (!rival->ended_process && (thread->open_call_s > rival->open_call_s ||
					       (rival->last_context == NONE && thread->working))))
			*best = id;
	}
	return telling;
}

static int first_count_of(const struct profile *profile, int thread)
{
	return (int)count_leading(struct count, profile->tables[TABLE_COUNTS],
				  item->thread < thread);
}

struct totals overview_totals(const struct overview *overview, const struct profile *profile,
			      guint first, guint count, double wall_s)
{
	struct totals totals = {.time.amount = wall_s, .is_exact = true};
	for (guint i = first; i < first + count; i++) {
		int thread = g_array_index(overview->threads, int, i),
		    end = first_count_of(profile, thread + 1);
		for (int id = first_count_of(profile, thread); id < end; id++)
			totals_add_count(&totals, profile, count_at(profile, id));
		totals_add_work(&totals, thread_at(profile, thread)->work,
				thread_at(profile, thread)->rate_inputs);
		totals_add_sampled(&totals, profile, thread_at(profile, thread)->sampled_work);
	}
	if (count &&
	    !work_fits_threads(profile, &g_array_index(overview->threads, int, first), count))
		totals.rate_inputs = (struct rate_inputs){.work_s = totals.rate_inputs.work_s};
	return totals;
}
