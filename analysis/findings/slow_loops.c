#include "analysis/findings/slow_loops.h"

#include "analysis/summaries/summarize.h"

struct group {
	int function;
	struct loop_fault fault;
	struct slow_loops loops;
	double seconds;           // that could be won back
	GArray *costs;            // of those, by loop
	int file, line, end_line; // of its loops in the costliest one's file
};

static void clear_group(void *group)
{
	g_array_unref(((struct group *)group)->costs);
}

// The time between such frequent calls is polling, or the overhead of the calls' timers.
static bool *find_polling_functions(const struct profile *profile)
{
	const double most_calls_a_second = 1e6;
	int count = profile_count(profile, TABLE_FUNCTIONS);
	g_autofree double *calls = g_new0(double, count + 1);
	for_each_row (row, profile, VIEW_MPI) {
		int caller =
			row->context == NONE ? NONE : context_at(profile, row->context)->parent;
		if (caller != NONE)
			calls[context_function(profile, caller)] += row->calls;
	}
	bool *polls = g_new0(bool, count + 1);
	for_each_row (row, profile, VIEW_FUNCTIONS)
		polls[row->key.function] =
			calls[row->key.function] > most_calls_a_second * row->time.self;
	return polls;
}

static int routine_of(const struct profile *profile, const struct row *row)
{
	return row->key.loop == NONE ? row->key.function
				     : loop_routine(loop_at(profile, row->key.loop));
}

// The costliest loops must come first.
static void add_loop(GArray *groups, const struct profile *profile,
		     const struct diagnosis *diagnosis, struct loop_fault fault)
{
	const struct row *row = diagnosis->row;
	const struct loop *loop = row->key.loop == NONE ? &(struct loop){.file = NONE}
							: loop_at(profile, row->key.loop);
	struct group *group = NULL;
	for_each (struct group, other, groups)
		if (other->function == routine_of(profile, row) && other->fault.kind == fault.kind)
			group = other;
	if (!group) {
		struct group first = {routine_of(profile, row),
				      fault,
				      {.main = *diagnosis},
				      0,
				      g_array_new(FALSE, FALSE, sizeof(struct cost)),
				      loop->file,
				      loop->line,
				      loop->end_line};
		g_array_append_val(groups, first);
		group = &g_array_index(groups, struct group, groups->len - 1);
	}
	g_array_append_vals(group->costs,
			    &(struct cost){row->key.loop, fault.gain * row->time.self}, 1);
	group->seconds += fault.gain * row->time.self;
	group->loops.count++;
	totals_add_row(&group->loops.totals, profile, row, false);
	if (loop->file == group->file) {
		group->line = MIN(group->line, loop->line);
		group->end_line = MAX(group->end_line, loop->end_line);
	}
}

static struct finding *add_finding(struct analysis *analysis, struct group *group)
{
	const struct profile *profile = analysis->profile;
	const struct row *main = group->loops.main.row;
	bool is_one = group->fault.gain * main->time.self >= NEARLY_ALL_OF_FINDING * group->seconds;
	if (is_one) {
		group->loops.count = 1;
		group->loops.totals = group->loops.main.totals;
		g_array_set_size(group->costs, 1);
	}
	struct hot_location hot = blame_among_loops(profile, group->function, group->costs);
	if (!is_one && group->loops.count > 1) {
		hot.file = group->file;
		hot.line = group->line;
		hot.end_line = group->end_line;
	}
	struct finding *finding = analysis_add(analysis, group->seconds, 0.7);
	finding->is_estimate = true;
	finding->bound = bound_names[group->loops.main.bound];
	g_autofree char *place = finding_set_hot_location(finding, profile, hot);
	GString *text = g_string_new(NULL);
	if (group->loops.count > 1)
		g_string_printf(text, "%d loops of ", group->loops.count);
	g_string_append(text, place);
	int others = group->loops.other_routines;
	if (others)
		g_string_append_printf(text, " and %d lesser routine%s", others,
				       others == 1 ? "" : "s");
	group->loops.place = g_string_free(text, FALSE);
	return finding;
}

// Routines too small for a finding each add up, where the same flags would cure them all.
static void join_lesser(const struct analysis *analysis, GArray *groups)
{
	struct group *first = NULL;
	for_each (struct group, group, groups) {
		if (!group->fault.is_of_flags || analysis_is_worth(analysis, group->seconds))
			continue;
		if (first) {
			first->seconds += group->seconds;
			first->loops.other_routines++;
		} else {
			first = group;
		}
	}
}

// The functions that have little of their time in loops, and then the loops, costliest first.
static GPtrArray *rows_to_judge(const struct profile *profile)
{
	g_autoptr(GPtrArray) loops = rows_of_view(profile, VIEW_LOOPS),
			     functions = rows_of_view(profile, VIEW_FUNCTIONS);
	g_autofree double *in_loops = g_new0(double, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for_each_pointer (const struct row, row, loops)
		in_loops[row->key.function] += row->time.self;
	for_each_pointer (struct row, row, functions)
		if (in_loops[row->key.function] < (1 - NEARLY_ALL_OF_FINDING) * row->time.self)
			g_ptr_array_insert(loops, 0, row);
	return g_steal_pointer(&loops);
}

static GArray *diagnose_users_loops(const struct profile *profile)
{
	g_autoptr(GPtrArray) rows = rows_to_judge(profile);
	g_autofree bool *polls = find_polling_functions(profile);
	GArray *diagnoses = g_array_new(FALSE, FALSE, sizeof(struct diagnosis));
	for_each_pointer (const struct row, row, rows) {
		if (!row->time.samples || polls[row->key.function] ||
		    !function_is_user_written(profile, routine_of(profile, row)))
			continue;
		struct diagnosis diagnosis = diagnosis_of(profile, row);
		g_array_append_val(diagnoses, diagnosis);
	}
	return diagnoses;
}

void slow_loops_find(struct analysis *analysis,
		     struct loop_fault (*judge)(const struct profile *, const struct diagnosis *),
		     void (*describe)(const struct profile *, const struct slow_loops *,
				      struct finding *))
{
	const struct profile *profile = analysis->profile;
	if (!analysis->diagnoses)
		analysis->diagnoses = diagnose_users_loops(profile);
	g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
	g_array_set_clear_func(groups, clear_group);
	for_each (const struct diagnosis, diagnosis, analysis->diagnoses) {
		struct loop_fault fault = judge(profile, diagnosis);
		if (fault.gain > 0)
			add_loop(groups, profile, diagnosis, fault);
	}
	join_lesser(analysis, groups);
	for_each (struct group, group, groups) {
		if (!analysis_is_worth(analysis, group->seconds))
			continue;
		describe(profile, &group->loops, add_finding(analysis, group));
		g_free(group->loops.place);
	}
}
