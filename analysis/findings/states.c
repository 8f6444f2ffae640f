// Time in the kernel and time asleep, outside MPI and OpenMP.
#include "analysis/findings/properties.h"

#include "analysis/summaries/summarize.h"

// A runtime that yields or sleeps is waiting, which has properties of its own.
static bool is_in_runtime(const struct profile *profile, int context)
{
	for (; context != NONE; context = context_at(profile, context)->parent) {
		int id = context_function(profile, context);
		if (function_is_users(profile, id))
			return false;
		if (function_kind_is_timed(function_at(profile, id)->kind) ||
		    module_is_openmp(profile, function_at(profile, id)->module))
			return true;
	}
	return false;
}

// The late ranks' seconds that the finding of a wait already names as its cause, by the function
// that they were near; the last entry is for those near none.
static double *named_as_causes(const struct analysis *analysis, int activity)
{
	const struct profile *profile = analysis->profile;
	int functions = profile_count(profile, TABLE_FUNCTIONS);
	double *named = g_new0(double, functions + 1);
	g_autofree double *waited = g_new0(double, functions + 1);
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS]) {
		if (wait->cause.activity != activity)
			continue;
		int near = wait->cause.frame == NONE
				   ? functions
				   : frame_at(profile, wait->cause.frame)->function;
		waited[near] += wait->seconds;
		named[near] += wait->seconds / MAX(MIN(wait->ranks, run_of(profile)->ranks - 1), 1);
	}
	for (int near = 0; near <= functions; near++)
		if (!analysis_is_worth(analysis, waited[near]))
			named[near] = 0;
	return named;
}

static GArray *costs_of_state(const struct analysis *analysis, enum state state, int activity)
{
	const struct profile *profile = analysis->profile;
	GArray *costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
	g_autofree double *named = named_as_causes(analysis, activity);
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_STATES);
	for_each_pointer (const struct row, row, rows) {
		if (function_state(function_at(profile, row->key.function)) != (int)state ||
		    is_in_runtime(profile, row->context))
			continue;
		double *already =
			&named[row->key.caller == NONE ? profile_count(profile, TABLE_FUNCTIONS)
						       : row->key.caller];
		struct cost cost = {row->context, MAX(row->time.self - *already, 0)};
		*already -= row->time.self - cost.seconds;
		g_array_append_val(costs, cost);
	}
	return costs;
}

static void find_state(struct analysis *analysis, enum state state, int activity, double most_s,
		       const char *words)
{
	// Every program has some: to start, to touch its memory, to write its results.
	const double least_share = 0.1, least_s = 0.1;
	g_autoptr(GArray) costs = costs_of_state(analysis, state, activity);
	double seconds = 0;
	for_each (const struct cost, cost, costs)
		seconds += cost->seconds;
	seconds = MIN(seconds, most_s);
	if (!(seconds >= MAX(least_share * analysis->overview->all_s, least_s)))
		return;
	struct hot_location hot = blame_among_contexts(analysis->profile, costs);
	if (hot.function == NONE) {
		analysis_add(analysis, seconds, 0.5)->what = g_strconcat(words, ".", NULL);
		return;
	}
	struct finding *finding = analysis_add(analysis, seconds, 0.7);
	g_autofree char *place = finding_set_hot_location(finding, analysis->profile, hot);
	finding->what = g_strdup_printf("%s%s near %s.", words,
					hot.share > ALL_BUT_A_LITTLE ? "" : ", mostly", place);
}

void find_kernel_time(struct analysis *analysis)
{
	find_state(analysis, STATE_KERNEL, RAW_IN_KERNEL, analysis->overview->all_s,
		   "Time goes to the kernel");
}

static bool uses_openmp(const struct profile *profile)
{
	for (int id = 0; id < profile_count(profile, TABLE_MODULES); id++)
		if (module_is_openmp(profile, id))
			return true;
	return false;
}

// While another thread or a child of the rank works, a blocked thread may only be waiting for that.
// An OpenMP team works while its first thread does, but other threads may take turns.
static double time_all_blocked(const struct analysis *analysis, const struct rank_overview *rank)
{
	bool has_team = rank->sums.in_teams || uses_openmp(analysis->profile);
	double team_s = 0, others_s = 0;
	for (guint i = rank->first_thread; i < rank->first_thread + rank->thread_count; i++) {
		const struct thread *thread = thread_at(
			analysis->profile, g_array_index(analysis->overview->threads, int, i));
		double busy_s = thread->wall_s - thread->blocked_s;
		if (has_team && thread->process == rank->process)
			team_s = MAX(team_s, busy_s + MIN(thread->joining_s, thread->blocked_s));
		else
			others_s += busy_s;
	}
	return MAX(rank->sums.wall_s - team_s - others_s, 0);
}

void find_blocked_time(struct analysis *analysis)
{
	double most_s = 0;
	for_each (const struct rank_overview, rank, analysis->overview->ranks)
		if (rank->rank != NONE)
			most_s += time_all_blocked(analysis, rank);
	find_state(analysis, STATE_BLOCKED, RAW_BLOCKED, most_s, "The program is blocked");
}
