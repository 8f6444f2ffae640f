#include "analysis/diff/significance.h"

#include "analysis/diff/statistics.h"

#include <math.h>
#include <stdlib.h>

// What identical runs were seen to differ by, as a share of the longer: in all, and in one routine.
static const double RUN_NOISE = 0.15, ROUTINE_NOISE = 0.25;
// Repeated runs: the chance of a false claim in each of the three families of tests, and the least
// changes worth claiming.
static const double FALSE_CLAIMS = 0.01, LEAST_OF_RUN = 0.05, LEAST_OF_ROUTINE = 0.08;
// Of all threads' time.
static const double LEAST_TESTED = 0.01;
static const double START_UP_NOISE_S = 0.05;
// No time is known better than this share of a run.
static const double RESOLUTION = 0.001;
// A change must exceed this many standard errors of sampling.
static const double LEAST_ERRORS = 2;
// What accounts for more than this share of a change is its cause.
static const double MOST = 0.5;

bool comparison_has_repeats(const struct comparison *comparison)
{
	return comparison_run_count(comparison, 0) > 1 && comparison_run_count(comparison, 1) > 1;
}

double comparison_lost_cpu_change(const struct comparison *comparison)
{
	double change = 0;
	for_each (const struct compared_run, run, comparison->runs) {
		double most = 0;
		for_each (const struct rank_overview, own, run->overview->ranks)
			if (own->rank != NONE)
				most = MAX(most, own->sums.no_cpu_s / MAX(own->working_threads, 1));
		change += (run->side ? most : -most) / comparison_run_count(comparison, run->side);
	}
	return change;
}

bool comparison_is_disturbed(const struct comparison *comparison)
{
	double longer = MAX(whole_on(comparison, 0).seconds, whole_on(comparison, 1).seconds);
	return fabs(comparison_lost_cpu_change(comparison)) >
	       LEAST_OF_RUN * longer + START_UP_NOISE_S;
}

struct test {
	const struct comparison *comparison;
	int count, first_count; // of all runs, and of the first side's
	int unit_count;         // that are tested together
	double all_s;           // the mean over the runs
	double routine_noise;
};

// At the mean of both sides' seconds per instruction, so that the two parts add up.
static void split(struct change *change, struct unit_cost a, struct unit_cost b)
{
	change->seconds = b.seconds - a.seconds;
	change->from_instructions_s = (b.instructions - a.instructions) *
				      (a.seconds / a.instructions + b.seconds / b.instructions) / 2;
	if ((a.instructions == 0 && b.instructions > 0) ||
	    (b.instructions == 0 && a.instructions > 0))
		change->from_instructions_s = change->seconds;
	change->from_ipc_s = change->seconds - change->from_instructions_s;
}

static double sampling_variance(struct unit_cost cost)
{
	return cost.samples > 0 ? cost.seconds * cost.seconds / cost.samples : 0;
}

// Counts have no noise: if they moved as the time did, the change is the program's.
static bool counts_confirm(const struct change *change, struct unit_cost a, struct unit_cost b,
			   double least)
{
	return fabs(b.instructions - a.instructions) >
		       least * MAX(a.instructions, b.instructions) &&
	       change->from_instructions_s / change->seconds > MOST &&
	       fabs(change->seconds) > LEAST_ERRORS * change->error_s;
}

// Of one run against one.
static bool unit_beats_known_noise(const struct test *test, const struct unit *unit,
				   struct unit_cost a, struct unit_cost b)
{
	// Waiting takes up the noise of all the code that it waits for.
	double floor = unit->function_kind == FUNCTION_CODE ? 2 * LEAST_TESTED : RUN_NOISE;
	double size = fabs(b.seconds - a.seconds),
	       error_s = sqrt(sampling_variance(a) + sampling_variance(b));
	return size > floor * test->all_s &&
	       size > test->routine_noise * MAX(a.seconds, b.seconds) + LEAST_ERRORS * error_s;
}

static bool run_beats_known_noise(struct unit_cost a, struct unit_cost b)
{
	struct change change = {0};
	split(&change, a, b);
	double size = fabs(change.seconds), longer = MAX(a.seconds, b.seconds);
	return size > RUN_NOISE * longer + START_UP_NOISE_S ||
	       (size > RUN_NOISE / 2 * longer + START_UP_NOISE_S &&
		counts_confirm(&change, a, b, RUN_NOISE / 2));
}

// Whether each run shows the change against the other side's of the same turn. More runs must not
// weaken a verdict that they all support, however much the turns differ.
static bool every_pair_agrees(const struct test *test, const struct unit *unit)
{
	int first = test->first_count, second = test->count - first;
	for (int turn = 0; turn < MAX(first, second); turn++) {
		struct unit_cost a = unit->costs[turn % first],
				 b = unit->costs[first + turn % second];
		if ((b.seconds > a.seconds) != (unit->change.seconds > 0) ||
		    !(unit == &test->comparison->whole ? run_beats_known_noise(a, b)
						       : unit_beats_known_noise(test, unit, a, b)))
			return false;
	}
	return true;
}

// A change by a factor is what matters, but a unit may be missing from a run.
static double log_seconds(const struct test *test, const struct unit *unit, int run)
{
	return log(unit->costs[run].seconds + RESOLUTION * test->all_s);
}

DEFINE_ORDER(ascending, double, *item)

// How slow the machine was in each run, by the median of the other hot code. False if that cannot
// be told, or differs so clearly between the sides that it may be the build's doing.
static bool find_slowness(const struct test *test, const struct unit *subject, double *slowness)
{
	const double fewest_samples = 30, chance = 0.05;
	const GPtrArray *functions = test->comparison->units[UNIT_FUNCTION];
	g_autofree double *others = g_new(double, functions->len + 1);
	for (int run = 0; run < test->count; run++) {
		guint count = 0;
		for_each_pointer (const struct unit, unit, functions) {
			double mean = 0, samples = INFINITY;
			for (int other = 0; other < test->count; other++) {
				mean += log_seconds(test, unit, other) / test->count;
				samples = MIN(samples, unit->costs[other].samples);
			}
			if (samples >= fewest_samples && g_strcmp0(unit->name, subject->name) != 0)
				others[count++] = log_seconds(test, unit, run) - mean;
		}
		if (count < 2)
			return false;
		qsort(others, count, sizeof *others, ascending);
		slowness[run] = (others[(count - 1) / 2] + others[count / 2]) / 2;
	}
	return difference_of(slowness, test->first_count, test->count, 0).p > chance;
}

static bool beats_spread(const struct test *test, struct unit *unit, struct unit_cost a,
			 struct unit_cost b)
{
	g_autofree double *logs = g_new(double, test->count),
			  *slowness = g_new(double, test->count);
	for (int run = 0; run < test->count; run++)
		logs[run] = log_seconds(test, unit, run);
	const double timer_noise = 0.01; // for timed calls, which have no samples
	double sampling =
		a.samples + b.samples > 0 ? sqrt(2 / (a.samples + b.samples)) : timer_noise;
	// Samples scatter less than chance would have them, as they come at a steady rate.
	struct difference plain = difference_of(logs, test->first_count, test->count, sampling / 2);
	unit->change.error_s = plain.error * (a.seconds + b.seconds) / 2;
	double level = FALSE_CLAIMS / test->unit_count;
	if (fabs(plain.mean) < LEAST_OF_ROUTINE ||
	    fabs(unit->change.seconds) < LEAST_TESTED * test->all_s)
		return false;
	if (plain.p < level)
		return true;
	// Much of the spread is the whole machine's, and the other routines show it.
	if (unit->function_kind != FUNCTION_CODE || unit->kind == UNIT_FILE ||
	    !find_slowness(test, unit, slowness))
		return false;
	for (int run = 0; run < test->count; run++)
		logs[run] -= slowness[run];
	struct difference adjusted =
		difference_of(logs, test->first_count, test->count, sampling / 2);
	return adjusted.p < level && plain.mean / adjusted.mean > MOST &&
	       fabs(adjusted.mean) >= LEAST_OF_ROUTINE;
}

static void test_unit(const struct test *test, struct unit *unit, bool is_tested)
{
	const struct comparison *comparison = test->comparison;
	struct unit_cost a = unit_mean(comparison, unit, 0), b = unit_mean(comparison, unit, 1);
	struct change *change = &unit->change;
	if (unit->folded_into) {
		*change = (struct change){0, 0, NAN, NAN, false, CAUSE_INLINING};
		return;
	}
	split(change, a, b);
	change->error_s = sqrt(sampling_variance(a) / test->first_count +
			       sampling_variance(b) / (test->count - test->first_count));
	if (is_tested) {
		const double least_in_counts =
			0.1; // a smaller change is lost in the noise of times
		bool is_confirmed = counts_confirm(change, a, b, least_in_counts) &&
				    fabs(change->seconds) > LEAST_TESTED * test->all_s;
		change->is_significant =
			(comparison_has_repeats(comparison) && beats_spread(test, unit, a, b)) ||
			every_pair_agrees(test, unit) || is_confirmed;
	}
	if (change->is_significant && !isnan(change->from_ipc_s))
		change->cause = change->from_instructions_s / change->seconds >= MOST
					? CAUSE_INSTRUCTIONS
					: CAUSE_IPC;
	else if (unit->kind == UNIT_FUNCTION && a.seconds > 0 && b.seconds > 0 &&
		 unit_is_inlined(comparison, unit, 0) != unit_is_inlined(comparison, unit, 1))
		change->cause = CAUSE_INLINING;
}

static void test_whole(const struct test *test, struct unit *whole)
{
	const struct comparison *comparison = test->comparison;
	struct unit_cost a = unit_mean(comparison, whole, 0), b = unit_mean(comparison, whole, 1);
	struct change *change = &whole->change;
	split(change, a, b);
	double size = fabs(change->seconds), longer = MAX(a.seconds, b.seconds);
	if (comparison_has_repeats(comparison)) {
		g_autofree double *walls = g_new(double, test->count);
		for (int run = 0; run < test->count; run++)
			walls[run] = whole->costs[run].seconds;
		struct difference difference =
			difference_of(walls, test->first_count, test->count, RESOLUTION * longer);
		change->error_s = difference.error;
		change->is_significant =
			difference.p < FALSE_CLAIMS &&
			size > fmin(LEAST_OF_RUN * longer, comparison->limit * a.seconds);
	}
	change->is_significant |= every_pair_agrees(test, whole);
	change->is_significant &=
		!(comparison_lost_cpu_change(comparison) / change->seconds > MOST);
}

static bool is_worth_testing(const struct test *test, const struct unit *unit)
{
	return MAX(unit_mean(test->comparison, unit, 0).seconds,
		   unit_mean(test->comparison, unit, 1).seconds) >= LEAST_TESTED * test->all_s;
}

void changes_test(struct comparison *comparison)
{
	struct test test = {comparison, (int)comparison->runs->len,
			    comparison_run_count(comparison, 0), .routine_noise = ROUTINE_NOISE};
	// What takes a core away also takes its caches.
	if (comparison_is_disturbed(comparison))
		test.routine_noise *= 2;
	for_each (const struct compared_run, compared, comparison->runs)
		test.all_s += compared->overview->all_s / test.count;
	for (int kind = 0; kind < UNIT_KINDS; kind++) {
		test.unit_count = 0;
		for_each_pointer (const struct unit, unit, comparison->units[kind])
			test.unit_count += is_worth_testing(&test, unit);
		for_each_pointer (struct unit, unit, comparison->units[kind])
			test_unit(&test, unit, test.all_s > 0 && is_worth_testing(&test, unit));
	}
	test_whole(&test, &comparison->whole);
}
