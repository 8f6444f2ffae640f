// Time in the kernel and time asleep, outside timed calls.
#include "analysis/findings/properties.h"

#include "analysis/findings/library_threads.h"
#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "symbolize/libraries.h"

// A runtime that yields or sleeps is waiting, which has properties of its own, or is starting.
static bool is_in_runtime(const struct profile *profile, int context)
{
	for (; context != NONE; context = context_at(profile, context)->parent) {
		int id = context_function(profile, context);
		if (function_is_users(profile, id))
			return false;
		int module = function_at(profile, id)->module;
		bool is_vdso = module != NONE && module_at(profile, module)->name[0] == '[';
		if (function_kind_is_timed(function_at(profile, id)->kind) ||
		    (!module_does_work(profile, module) && !is_vdso))
			return true;
	}
	return false;
}

// The late ranks' seconds that the finding of a wait already names as its cause, by the function
// that caused them; the last entry is for those without a place.
static double *named_as_causes(const struct analysis *analysis, int activity)
{
	const struct profile *profile = analysis->profile;
	int functions = profile_count(profile, TABLE_FUNCTIONS);
	double *named = g_new0(double, functions + 1);
	g_autofree double *waited = g_new0(double, functions + 1);
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS]) {
		if (wait->cause.activity != activity)
			continue;
		int id = wait->cause.frame == NONE ? functions
						   : frame_at(profile, wait->cause.frame)->function;
		waited[id] += wait->seconds;
		named[id] += wait->seconds / MAX(MIN(wait->ranks, run_of(profile)->ranks - 1), 1);
	}
	for (int id = 0; id <= functions; id++)
		if (!is_worth_finding(waited[id], analysis->overview->all_s))
			named[id] = 0;
	return named;
}

// A sleep that a thread was still in at the end is told with the job's ending.
static bool is_unended(const struct profile *profile, const struct row *row)
{
	double seconds = 0;
	for_each (const struct thread, thread, profile->tables[TABLE_THREADS])
		if (thread->last_context == row->context &&
		    process_at(profile, thread->process)->ending > ENDED_EXEC)
			seconds += thread->asleep_s;
	return blame_is_most(seconds, row->time.self);
}

// Some libraries that come with an MPI sleep in their constructors, which no user can change.
static bool is_in_packages_constructor(const struct profile *profile, int context)
{
	const struct module *module = NULL;
	for (; context != NONE; context = context_at(profile, context)->parent) {
		int id = function_in(profile, context)->module;
		module = id == NONE ? NULL : module_at(profile, id);
		if (module && module->path[0] == '/' && !path_is_packaged(module->path))
			return false;
	}
	return module && g_str_has_prefix(module->name, "ld-");
}

static GArray *costs_of_state(const struct analysis *analysis, enum state state, int activity)
{
	const struct profile *profile = analysis->profile;
	GArray *costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
	g_autofree double *named = named_as_causes(analysis, activity);
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_STATES);
	for_each_pointer (const struct row, row, rows) {
		// Page faults and the allocator have properties of their own.
		if (function_state(function_at(profile, row->key.function)) != (int)state ||
		    (state == STATE_KERNEL &&
		     !g_strcmp0(row_detail(profile, row), RAW_PAGE_FAULT)) ||
		    is_in_runtime(profile, row->context) ||
		    is_in_packages_constructor(profile, row->context) ||
		    library_of_thread(profile, row->context) != NONE ||
		    context_is_in_allocator(profile, row->context) ||
		    (state == STATE_BLOCKED && is_unended(profile, row)))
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

// The reason for most of the costs, or NULL.
static const char *main_reason(const struct profile *profile, const GArray *costs, double all_s)
{
	const guint most_tried = 10; // the costliest come first
	for (guint i = 0; i < MIN(costs->len, most_tried); i++) {
		int context = g_array_index(costs, struct cost, i).id;
		const char *reason = context == NONE ? NULL : context_detail(profile, context);
		double seconds = 0;
		for_each (const struct cost, cost, costs)
			if (reason && cost->id != NONE &&
			    !g_strcmp0(context_detail(profile, cost->id), reason))
				seconds += cost->seconds;
		if (blame_is_most(seconds, all_s))
			return reason;
	}
	return NULL;
}

const char *state_advice(enum state state, const char *reason)
{
	static const struct {
		enum state state;
		const char *reasons, *advice;
	} advices[] = {
		{STATE_BLOCKED, "sleep", "Shorten the sleep, or wait for the event itself."},
		{STATE_BLOCKED, "^futex$", "It waits for another thread, or for its lock."},
		{STATE_BLOCKED, "^wait",
		 "It waits for a child process: work meanwhile, or start fewer."},
		{STATE_BLOCKED, "^" RAW_PAGE_FAULT,
		 "The pages come from a disk: use less memory, or read a mapped file ahead."},
		{STATE_KERNEL, "^" RAW_PAGE_FAULT,
		 "Take less new memory there, and use the old again."},
		{STATE_KERNEL, "^(m(un|re)?map|brk|madvise)$",
		 "Keep that memory and use it again."},
		{STATE_KERNEL, "^(clone|v?fork|execve)",
		 "Start fewer threads or processes, and keep them."},
		{STATE_KERNEL, "", "Make fewer of those calls."},
		{STATE_BLOCKED, "", "Have what it waits for ready earlier, or work meanwhile."}};
	for (size_t i = 0; reason && i < G_N_ELEMENTS(advices); i++)
		if (advices[i].state == state &&
		    g_regex_match_simple(advices[i].reasons, reason, G_REGEX_RAW, 0))
			return advices[i].advice;
	return SEE_STATES;
}

static void find_state(struct analysis *analysis, enum state state, int activity, double most_s,
		       const char *words)
{
	const struct profile *profile = analysis->profile;
	g_autoptr(GArray) costs = costs_of_state(analysis, state, activity);
	double seconds = 0;
	for_each (const struct cost, cost, costs)
		seconds += cost->seconds;
	if (!analysis_is_notable(analysis, MIN(seconds, most_s)))
		return;
	struct hot_location hot = blame_among_contexts(profile, costs);
	struct finding *finding =
		analysis_add(analysis, MIN(seconds, most_s), hot.function == NONE ? 0.5 : 0.9);
	const char *reason = main_reason(profile, costs, seconds);
	GString *what = g_string_new(words);
	if (hot.function != NONE) {
		g_autofree char *place = finding_set_hot_location(finding, profile, hot);
		g_string_append_printf(what, "%s %s %s",
				       hot.share > ALL_BUT_A_LITTLE ? "" : ", mostly",
				       state_preposition(profile), place);
	}
	append_reason(what, reason);
	finding->what = g_string_free(g_string_append_c(what, '.'), FALSE);
	finding->advice = state_advice(state, reason);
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
