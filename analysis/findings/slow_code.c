// The user's routines that stall, or do their flops one at a time. Each loop has one bottleneck.
#include "analysis/findings/properties.h"

#include "analysis/findings/diagnosis.h"
#include "analysis/summaries/summarize.h"

#include <math.h>

// The parts of one function that have one bottleneck.
struct slow_routine {
	int function;
	enum bottleneck bottleneck;
	struct build build;
	struct metrics main; // of the largest part
	double seconds;      // that could be won back
	GArray *costs;       // of those, by loop
};

static void slow_routine_clear(void *routine)
{
	g_array_unref(((struct slow_routine *)routine)->costs);
}

// `costs` are the loops that the metrics are about, with their own time.
static void add_loop(struct slow_routine *routines, const struct metrics *metrics,
		     const struct cost *costs, guint count)
{
	enum bottleneck bottleneck = diagnose(metrics);
	struct slow_routine *routine = &routines[bottleneck];
	double gain = bottleneck_gain(bottleneck, metrics, &routine->build);
	for (guint i = 0; i < count; i++)
		g_array_append_vals(routine->costs,
				    &(struct cost){costs[i].id, gain * costs[i].seconds}, 1);
	routine->seconds += gain * metrics->seconds;
	if (metrics->seconds > routine->main.seconds)
		routine->main = *metrics;
}

// A loop with enough samples is judged by itself, and the others with the rest of the function.
static void examine(const struct profile *profile, const struct row *function,
		    const GPtrArray *loops, GArray *all)
{
	struct build build = build_of(profile, function->key.function);
	struct metrics rest, own;
	if (build.level == 0 || !metrics_of_row(&rest, profile, function))
		return;
	struct slow_routine routines[BOTTLENECKS];
	for (int bottleneck = 0; bottleneck < BOTTLENECKS; bottleneck++)
		routines[bottleneck] = (struct slow_routine){
			function->key.function, bottleneck, build,
			.costs = g_array_new(FALSE, FALSE, sizeof(struct cost))};
	g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(struct cost));
	struct cost outside = {NONE, function->time.self};
	for_each_pointer (const struct row, loop, loops) {
		if (loop->key.function != function->key.function)
			continue;
		struct cost cost = {loop->key.loop, loop->time.self};
		outside.seconds -= cost.seconds;
		if (metrics_of_row(&own, profile, loop)) {
			add_loop(routines, &own, &cost, 1);
			metrics_subtract(&rest, &own);
		} else {
			g_array_append_val(others, cost);
		}
	}
	g_array_append_val(others, outside);
	rest.trips = NAN;
	if (rest.samples >= FEWEST_SAMPLES && rest.cycles > 0 && rest.instructions > 0)
		add_loop(routines, &rest, (const struct cost *)others->data, others->len);
	for (int bottleneck = 0; bottleneck < BOTTLENECKS; bottleneck++)
		if (routines[bottleneck].seconds > 0)
			g_array_append_val(all, routines[bottleneck]);
		else
			slow_routine_clear(&routines[bottleneck]);
}

// By function.
static double *count_mpi_calls(const struct profile *profile)
{
	double *calls = g_new0(double, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for_each_row (row, profile, VIEW_MPI) {
		int caller =
			row->context == NONE ? NONE : context_at(profile, row->context)->parent;
		if (caller != NONE)
			calls[context_function(profile, caller)] += row->calls;
	}
	return calls;
}

// Those of the hottest functions come first.
static GArray *find_slow_routines(const struct profile *profile)
{
	GArray *routines = g_array_new(FALSE, FALSE, sizeof(struct slow_routine));
	g_array_set_clear_func(routines, slow_routine_clear);
	if (!run_of(profile)->counting && metric_with_role(profile, ROLE_CYCLES) == NONE)
		return routines;
	g_autoptr(GPtrArray) functions = rows_of_view(profile, VIEW_FUNCTIONS),
			     loops = rows_of_view(profile, VIEW_LOOPS);
	// The time between such frequent calls is polling, or the overhead of the calls' timers.
	const double most_calls_a_second = 1e6;
	g_autofree double *mpi_calls = count_mpi_calls(profile);
	for_each_pointer (const struct row, row, functions)
		if (row->time.samples >= FEWEST_SAMPLES &&
		    function_is_users(profile, row->key.function) &&
		    mpi_calls[row->key.function] < most_calls_a_second * row->time.self)
			examine(profile, row, loops, routines);
	return routines;
}

// Returns the finding, and in *place where it is, which the caller frees.
static struct finding *add_slow_routine(struct analysis *analysis,
					const struct slow_routine *routine, double seconds,
					double confidence, char **place)
{
	struct hot_location hot =
		blame_among_loops(analysis->profile, routine->function, routine->costs);
	struct finding *finding = analysis_add(analysis, seconds, confidence);
	finding->is_estimate = true;
	*place = finding_set_hot_location(finding, analysis->profile, hot);
	return finding;
}

static bool is_scalar(const struct slow_routine *routine)
{
	return routine->bottleneck == SCALAR || routine->bottleneck == SCALAR_SHORT_LOOP;
}

static const char *advise_scalar(const struct slow_routine *routine)
{
	const struct build *build = &routine->build;
	const char *report = build->is_gcc ? "-fopt-info-vec-missed" : "The vectoriser's report";
	if (build->no_vectors)
		return advice_printf("Build it without %s.", build->no_vectors);
	if (routine->bottleneck == SCALAR_SHORT_LOOP)
		return "Make a longer loop the innermost.";
	if (!build->is_known)
		return "Try -O3 -march=native, if it was built without.";
	if (!build->vectorizes)
		return build->is_for_cpu ? "Try -O3." : "Try -O3 -march=native.";
	if (!build->is_for_cpu)
		return advice_printf("Try -march=native. %s says what is in the way.", report);
	return advice_printf("%s says what is in the way%s.", report,
			     build->has_fast_math ? "" : "; a sum needs `omp simd reduction`");
}

// `others` is how many lesser routines are reported with it.
static void add_scalar(struct analysis *analysis, const struct slow_routine *routine,
		       double seconds, int others)
{
	const struct metrics *main = &routine->main;
	g_autofree char *place = NULL;
	const double stray_vectors = 0.005; // a smaller share of the flops is shown as 0%
	bool flags_help = bottleneck_gain(routine->bottleneck, main, &routine->build) >= HALVED;
	struct finding *finding =
		add_slow_routine(analysis, routine, seconds, flags_help ? 0.7 : 0.4, &place);
	GString *text = g_string_new(place);
	if (others)
		g_string_append_printf(text, " and %d lesser routine%s do their", others,
				       others == 1 ? "" : "s");
	else
		g_string_append_printf(text, " does %sall its",
				       main->vector_flops > stray_vectors * main->flops ? "nearly "
											: "");
	g_string_append(text, " flops one at a time");
	if (routine->bottleneck == SCALAR_SHORT_LOOP)
		g_string_append_printf(text, ", in a loop of %.2g trips", main->trips);
	finding->what = g_string_free(g_string_append_c(text, '.'), FALSE);
	finding->advice = advise_scalar(routine);
}

void find_scalar_code(struct analysis *analysis)
{
	g_autoptr(GArray) routines = find_slow_routines(analysis->profile);
	// Routines too small for a finding each add up, where the same flags would cure them all.
	const struct slow_routine *first_lesser = NULL;
	double lesser_s = 0;
	int lesser = 0;
	for_each (const struct slow_routine, routine, routines)
		if (is_scalar(routine) && analysis_is_worth(analysis, routine->seconds)) {
			add_scalar(analysis, routine, routine->seconds, 0);
		} else if (routine->bottleneck == SCALAR && routine->build.is_known &&
			   !routine->build.vectorizes) {
			if (!first_lesser)
				first_lesser = routine;
			lesser_s += routine->seconds;
			lesser++;
		}
	if (first_lesser && analysis_is_worth(analysis, lesser_s))
		add_scalar(analysis, first_lesser, lesser_s, lesser - 1);
}

static const struct {
	const char *verdict, *advice;
	double confidence;
} stalls[BOTTLENECKS] = {
	[DIVIDES] = {"it waits for the divider",
		     "Do fewer of them, as by multiplying with a reciprocal.", 0.7},
	[CHAIN] = {"each flop waits for the one before",
		   "Work on several independent chains at once.", 0.6},
	[MEMORY] = {"it waits for memory",
		    "Use data in the order it is stored, and again while it is in the cache.", 0.6},
	[MEMORY_OR_CHAIN] = {"it waits for memory, or each flop for the one before",
			     "If a smaller problem has the same IPC, split the chain.", 0.5},
	[STALLS] = {"it mostly stalls", NULL, 0.3},
};

static void append_evidence(GString *text, const struct slow_routine *routine)
{
	const struct metrics *main = &routine->main;
	const double least_shown = 0.005; // less would print as 0.00
	double flops_a_byte = main->flops / main->bytes;
	if (routine->bottleneck == DIVIDES)
		g_string_append_printf(text, " with a divide or root every %.2g cycles",
				       main->cycles / main->divides);
	else if (routine->bottleneck == CHAIN)
		g_string_append_printf(text, " and %.2g cycles a flop", main->cycles / main->flops);
	else if (routine->bottleneck != STALLS && flops_a_byte >= least_shown)
		g_string_append_printf(text, " with %.2f flop a byte", flops_a_byte);
}

void find_low_ipc(struct analysis *analysis)
{
	g_autoptr(GArray) routines = find_slow_routines(analysis->profile);
	for_each (const struct slow_routine, routine, routines) {
		if (is_scalar(routine) || !analysis_is_worth(analysis, routine->seconds))
			continue;
		g_autofree char *place = NULL;
		struct finding *finding =
			add_slow_routine(analysis, routine, routine->seconds,
					 stalls[routine->bottleneck].confidence, &place);
		double ipc = routine->main.instructions / routine->main.cycles;
		GString *text = g_string_new(place);
		g_string_append_printf(text, " runs at IPC %s%.*f",
				       cycles_are_estimated(analysis->profile) ? "~" : "",
				       ipc < 0.1 ? 2 : 1, ipc);
		append_evidence(text, routine);
		g_string_append_printf(text, ": %s.", stalls[routine->bottleneck].verdict);
		finding->what = g_string_free(text, FALSE);
		finding->advice = stalls[routine->bottleneck].advice;
	}
}
