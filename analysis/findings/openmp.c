// Waiting and overhead in OpenMP's constructs. Waits for a thread without a CPU are left out.
#include "analysis/findings/properties.h"

#include "analysis/wording.h"
#include "base/numbers.h"
#include "profile/construct_values.h"

// Constructs that make one finding.
struct construct_group {
	const struct construct_row *main;
	double seconds, main_s;
	int count;
};

static void group_add(struct construct_group *group, const struct construct_row *row,
		      double seconds)
{
	if (seconds <= 0)
		return;
	group->seconds += seconds;
	group->count++;
	if (seconds > group->main_s) {
		group->main = row;
		group->main_s = seconds;
	}
}

// Some seconds of a construct's waiting, less the part that threads without a CPU explain.
static double own_part(const struct construct_row *row, double seconds)
{
	double waited_s = row->imbalance_s + row->synchronisation_s + row->limited_s;
	return waited_s > 0 ? seconds * MAX(1 - row->lost_cpu_s / waited_s, 0) : 0;
}

static bool is_fine(const struct construct_row *row)
{
	const double most_work_s = 1e-3; // per run and thread: beside more, any overhead is small
	return row->work_s < most_work_s * row->count * row->threads;
}

// In a few microseconds of work, imbalance that is less than the overhead is jitter, and counts as
// overhead.
static double jitter_of(const struct construct_row *row)
{
	const double most_work_s = 20e-6;
	return row->work_s > 0 && row->work_s < most_work_s * row->count * row->threads &&
			       row->imbalance_s < row->management_s
		       ? own_part(row, row->imbalance_s)
		       : 0;
}

// A doacross loop's `ordered` directives have no code inside them.
static bool is_doacross(const struct construct_row *row)
{
	return row->kind == RAW_OMP_ORDERED && row->work_s <= 0;
}

static const char *noun_for(const struct construct_row *row)
{
	static const char *const nouns[RAW_OMP_KINDS] = {[RAW_OMP_PARALLEL] = "parallel region",
							 [RAW_OMP_CRITICAL] = "critical section",
							 [RAW_OMP_ATOMIC] = "atomic update",
							 [RAW_OMP_ORDERED] = "ordered section"};
	if (is_doacross(row))
		return "doacross loop";
	return nouns[row->kind] ? nouns[row->kind] : construct_name(row->kind);
}

static struct frame frame_of(const struct construct_row *row)
{
	return (struct frame){row->function, row->file, row->line};
}

// "BEFORE barrier in sweep (flux.f90:98), and elsewhere."
static struct finding *add_group(struct analysis *analysis, const struct construct_group *group,
				 double confidence, const char *before)
{
	const struct construct_row *row = group->main;
	struct frame frame = frame_of(row);
	g_autofree char *place = frame_in_words(analysis->profile, &frame, row->context);
	g_autofree char *others = group->main_s < NEARLY_ALL_OF_FINDING * group->seconds
					  ? g_strdup_printf(", and %d other%s", group->count - 1,
							    group->count > 2 ? "s" : "")
					  : g_strdup("");
	struct finding *finding = analysis_add(analysis, group->seconds, confidence);
	finding->what = g_strdup_printf("%s %s in %s%s.", before, noun_for(row), place, others);
	finding_set_place(finding, row->function, row->file, row->line, row->context);
	return finding;
}

// Names the thread that waits least, if the others clearly wait for it.
static char *describe_unevenness(const struct profile *profile, const struct construct_row *row)
{
	const struct construct_thread *least = NULL, *most = NULL;
	double waits_s = 0, threads = 0;
	for_each (const struct construct_thread, share, profile->tables[TABLE_CONSTRUCT_THREADS]) {
		if (construct_row_at(profile, share->construct) != row)
			continue;
		if (!least || share->imbalance_s < least->imbalance_s)
			least = share;
		if (!most || share->imbalance_s > most->imbalance_s)
			most = share;
		waits_s += share->imbalance_s;
		threads++;
	}
	if (!least || threads < 2 ||
	    (row->kind != RAW_OMP_PARALLEL && row->kind != RAW_OMP_BARRIER))
		return NULL;
	// A thread that was in only some runs of the team waits little for that reason.
	if (threads > row->threads)
		return blame_is_most(most->imbalance_s, waits_s)
			       ? g_strdup_printf("Thread %d waits most.", most->number)
			       : NULL;
	const double times_less = 3; // than the mean wait, for a thread that is nearly always last
	return least->imbalance_s < waits_s / threads / times_less
		       ? g_strdup_printf("Thread %d takes longest.", least->number)
		       : g_strdup("The slowest thread is not always the same.");
}

static void add_imbalance(struct analysis *analysis, const struct construct_group *group)
{
	enum raw_construct_kind kind = group->main->kind;
	struct finding *finding =
		add_group(analysis, group, 1,
			  kind == RAW_OMP_PARALLEL ? "Threads wait at the end of the"
						   : "Threads wait at the");
	finding->why = describe_unevenness(analysis->profile, group->main);
	if (kind >= RAW_OMP_TASK)
		finding->advice = "Make more tasks, of more even size.";
}

// Threads with equal work wait a little for one another, and no change to it would help.
static bool stands_clear(const struct analysis *analysis, const struct construct_row *row,
			 double seconds)
{
	return seconds * row->threads > (LEAST_IMBALANCE - 1) * row->work_s * (row->threads - 1) ||
	       is_main_cost(seconds, analysis->overview->all_s);
}

// Real codes have many regions that each lose a little. Together they must lose twice as much as
// one, being more work to fix.
void find_omp_imbalance(struct analysis *analysis)
{
	struct construct_group rest = {0};
	for_each (const struct construct_row, row, analysis->profile->tables[TABLE_CONSTRUCTS]) {
		double seconds = own_part(row, row->imbalance_s) - jitter_of(row);
		if (!stands_clear(analysis, row, seconds))
			continue;
		if (analysis_is_worth(analysis, seconds))
			add_imbalance(analysis,
				      &(struct construct_group){row, seconds, seconds, 1});
		else
			group_add(&rest, row, seconds);
	}
	if (rest.main && analysis_is_worth(analysis, rest.seconds / 2))
		add_imbalance(analysis, &rest);
}

// Without a known holder, the construct itself is taken to hold the lock.
static struct frame holder_of(const struct profile *profile, const struct construct_row *row)
{
	return row->holder == NONE ? frame_of(row) : *frame_at(profile, row->holder);
}

static bool is_held_from(const struct profile *profile, const struct construct_row *row,
			 struct frame place)
{
	struct frame holder = holder_of(profile, row);
	return holder.function == place.function && holder.file == place.file &&
	       holder.line == place.line;
}

static void add_contention(struct analysis *analysis, const struct construct_group *group)
{
	const struct profile *profile = analysis->profile;
	const struct construct_row *row = group->main;
	if (is_doacross(row)) {
		add_group(analysis, group, 1, "Iterations wait for earlier ones in the")->advice =
			"Do less between depend(sink) and depend(source), "
			"or order the loops so that fewer depend on each other.";
		return;
	}
	struct finding *finding = add_group(analysis, group, 1, "Threads queue for the");
	finding->cause_frame = row->holder;
	if (!is_held_from(profile, row, frame_of(row))) {
		g_autofree char *place =
			frame_in_words(profile, frame_at(profile, row->holder), NONE);
		finding->why = g_strdup_printf("It is held from %s.", place);
	}
	if (row->kind == RAW_OMP_ORDERED)
		finding->advice = "Move work out of it, or use schedule(static, 1).";
}

// One finding for each holder. Threads that pass a lock first then wait at a barrier for the rest;
// that time is shared among the locks in proportion.
void find_omp_contention(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autoptr(GArray) groups = g_array_new(FALSE, TRUE, sizeof(struct construct_group));
	double queued_s = 0, all_s = 0;
	for_each (const struct construct_row, row, profile->tables[TABLE_CONSTRUCTS]) {
		double seconds = own_part(row, row->synchronisation_s);
		all_s += seconds;
		if (!construct_is_mutex(row->kind) || seconds <= 0)
			continue;
		queued_s += seconds;
		struct frame holder = holder_of(profile, row);
		guint i = 0;
		while (i < groups->len &&
		       !is_held_from(profile, g_array_index(groups, struct construct_group, i).main,
				     holder))
			i++;
		g_array_set_size(groups, MAX(groups->len, i + 1));
		group_add(&g_array_index(groups, struct construct_group, i), row, seconds);
	}
	for_each (struct construct_group, group, groups) {
		group->seconds *= all_s / queued_s;
		group->main_s *= all_s / queued_s;
		if (analysis_is_worth(analysis, group->seconds))
			add_contention(analysis, group);
	}
}

void find_omp_singles(struct analysis *analysis)
{
	for_each (const struct construct_row, row, analysis->profile->tables[TABLE_CONSTRUCTS]) {
		double seconds = own_part(row, row->limited_s);
		if (row->kind == RAW_OMP_SINGLE && analysis_is_worth(analysis, seconds))
			add_group(analysis, &(struct construct_group){row, seconds, seconds, 1}, 1,
				  "Threads wait while one runs the")
				->advice = "Share that work out, or add nowait.";
	}
}

static void add_fine_constructs(struct analysis *analysis, const struct construct_group *group)
{
	const struct construct_row *row = group->main;
	double entries = MAX(row->count * row->threads, 1);
	g_autofree char *count = text_count(row->count);
	struct finding *finding =
		add_group(analysis, group, 0.9,
			  row->threads == 1 ? "With one thread, OpenMP only adds to the cost of the"
					    : "Starting and stopping threads costs much at the");
	if (row->work_s > 0)
		finding->why = g_strdup_printf(
			"It runs %s times, with %.1f us of work and %.1f us of overhead a thread.",
			count, 1e6 * row->work_s / entries, 1e6 * row->management_s / entries);
	if (row->threads == 1)
		finding->advice = analysis->overview->most_threads == 1
					  ? "For runs on one thread, build without OpenMP."
					  : "Run a copy of that code without directives where one "
					    "thread is enough.";
	else if (row->kind != RAW_OMP_PARALLEL)
		finding->advice = row->kind >= RAW_OMP_TASK
					  ? "Make fewer, larger tasks."
					  : "Merge loops, or add nowait where it is safe.";
}

static bool has_doacross_loop(const struct profile *profile, int function)
{
	for_each (const struct construct_row, row, profile->tables[TABLE_CONSTRUCTS])
		if (row->function == function && is_doacross(row))
			return true;
	return false;
}

static void add_runtime(struct analysis *analysis, const struct construct_group *group)
{
	if (has_doacross_loop(analysis->profile, group->main->function))
		add_group(analysis, group, 0.7,
			  "Short iterations of a doacross loop spend long in OpenMP's")
			->advice = "Block the loops, so that each iteration does more work.";
	else
		add_group(analysis, group, 0.7, "Handing out work takes long in OpenMP's")->advice =
			"Use larger chunks or tasks, or a static schedule.";
}

void find_omp_fine_grain(struct analysis *analysis)
{
	struct construct_group timed = {0}, sampled = {0};
	for_each (const struct construct_row, row, analysis->profile->tables[TABLE_CONSTRUCTS])
		if (row->kind == RAW_OMP_RUNTIME)
			group_add(&sampled, row, row->management_s);
		else if (is_fine(row))
			group_add(&timed, row,
				  row->management_s - construct_delay_s(row) + jitter_of(row));
	if (timed.main && analysis_is_worth(analysis, timed.seconds))
		add_fine_constructs(analysis, &timed);
	// The waits of an untimed region are samples in the runtime too.
	if (sampled.main && analysis_is_worth(analysis, sampled.seconds) &&
	    !overview_lacks_openmp_times(analysis->overview))
		add_runtime(analysis, &sampled);
}
