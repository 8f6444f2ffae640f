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

bool comparison_has_repeats(const struct comparison *comparison)
{
	return comparison_run_count(comparison, 0) > 1 && comparison_run_count(comparison, 1) > 1;
}

double comparison_lost_cpu_change(const struct comparison *comparison)
{
	double change = 0;
	for (guint i = 0; i < comparison->runs->len; i++) {
		const struct compared_run *run = comparison_run(comparison, i);
		double most = 0;
		for (guint rank = 0; rank < run->overview->ranks->len; rank++) {
			const struct rank_overview *own =
				&g_array_index(run->overview->ranks, struct rank_overview, rank);
			most = own->rank == NONE ? most
						 : MAX(most, own->sums.no_cpu_s /
								     MAX(own->working_threads, 1));
		}
		change += (run->side ? most : -most) / comparison_run_count(comparison, run->side);
	}
	return change;
}

bool comparison_is_disturbed(const struct comparison *comparison)
{
	double longer = MAX(unit_mean(comparison, &comparison->whole, 0).seconds,
			    unit_mean(comparison, &comparison->whole, 1).seconds);
	return fabs(comparison_lost_cpu_change(comparison)) >
	       LEAST_OF_RUN * longer + START_UP_NOISE_S;
}

struct trial {
	const struct comparison *comparison;
	const GPtrArray *tested;
	int count, first_count;
	double all_s; // the mean over the runs
	double routine_noise;
};

// At the mean of both sides' seconds an instruction, so that the two parts add up.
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
	       change->from_instructions_s / change->seconds > 0.5 &&
	       fabs(change->seconds) > 2 * change->error_s;
}

static bool beats_known_noise(const struct trial *trial, const struct unit *unit,
			      struct unit_cost a, struct unit_cost b)
{
	// Waiting takes up the noise of all the code that it waits for.
	double floor = unit->function_kind == FUNCTION_CODE ? 2 * LEAST_TESTED : RUN_NOISE;
	double size = fabs(unit->change.seconds);
	return size > floor * trial->all_s &&
	       size > trial->routine_noise * MAX(a.seconds, b.seconds) + 2 * unit->change.error_s;
}

// A change by a factor is what matters, but a unit may be missing from a run.
static double log_seconds(const struct trial *trial, const struct unit *unit, int run)
{
	return log(unit->costs[run].seconds + trial->all_s / 1000);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

// How slow the machine was in each run, by the median of the other hot code. False if that cannot
// be told, or differs so clearly between the sides that it may be the build's doing.
static bool find_slowness(const struct trial *trial, const struct unit *subject, double *slowness)
{
	const double fewest_samples = 30, chance = 0.05;
	const GPtrArray *functions = trial->comparison->units[UNIT_FUNCTION];
	g_autofree double *others = g_new(double, functions->len + 1);
	for (int run = 0; run < trial->count; run++) {
		guint count = 0;
		for (guint i = 0; i < functions->len; i++) {
			const struct unit *unit = functions->pdata[i];
			double mean = 0, samples = INFINITY;
			for (int other = 0; other < trial->count; other++) {
				mean += log_seconds(trial, unit, other) / trial->count;
				samples = MIN(samples, unit->costs[other].samples);
			}
			if (samples >= fewest_samples && g_strcmp0(unit->name, subject->name) != 0)
				others[count++] = log_seconds(trial, unit, run) - mean;
		}
		if (count < 2)
			return false;
		qsort(others, count, sizeof *others, ascending);
		slowness[run] = (others[(count - 1) / 2] + others[count / 2]) / 2;
	}
	return difference_of(slowness, trial->first_count, trial->count, 0).p > chance;
}

static bool beats_spread(const struct trial *trial, struct unit *unit, struct unit_cost a,
			 struct unit_cost b)
{
	g_autofree double *logs = g_new(double, trial->count),
			  *slowness = g_new(double, trial->count);
	for (int run = 0; run < trial->count; run++)
		logs[run] = log_seconds(trial, unit, run);
	double sampling = a.samples + b.samples > 0 ? sqrt(2 / (a.samples + b.samples)) : 0.01;
	// Samples scatter less than chance would have them, as they come at a steady rate.
	struct difference plain =
		difference_of(logs, trial->first_count, trial->count, sampling / 2);
	unit->change.error_s = plain.error * (a.seconds + b.seconds) / 2;
	double level = FALSE_CLAIMS / trial->tested->len;
	if (fabs(plain.mean) < LEAST_OF_ROUTINE ||
	    fabs(unit->change.seconds) < LEAST_TESTED * trial->all_s)
		return false;
	if (plain.p < level)
		return true;
	// Much of the spread is the whole machine's, and the other routines show it.
	if (unit->function_kind != FUNCTION_CODE || unit->kind == UNIT_FILE ||
	    !find_slowness(trial, unit, slowness))
		return false;
	for (int run = 0; run < trial->count; run++)
		logs[run] -= slowness[run];
	struct difference adjusted =
		difference_of(logs, trial->first_count, trial->count, sampling / 2);
	return adjusted.p < level && plain.mean / adjusted.mean > 0.5 &&
	       fabs(adjusted.mean) >= LEAST_OF_ROUTINE;
}

static void judge_unit(const struct trial *trial, struct unit *unit, bool is_tested)
{
	const struct comparison *comparison = trial->comparison;
	struct unit_cost a = unit_mean(comparison, unit, 0), b = unit_mean(comparison, unit, 1);
	struct change *change = &unit->change;
	if (unit->folded_into) {
		*change = (struct change){0, 0, NAN, NAN, false, CAUSE_INLINING};
		return;
	}
	split(change, a, b);
	change->error_s = sqrt(sampling_variance(a) / trial->first_count +
			       sampling_variance(b) / (trial->count - trial->first_count));
	if (is_tested) {
		bool is_confirmed = counts_confirm(change, a, b, 0.1) &&
				    fabs(change->seconds) > LEAST_TESTED * trial->all_s;
		change->is_significant = (comparison_has_repeats(comparison)
						  ? beats_spread(trial, unit, a, b)
						  : beats_known_noise(trial, unit, a, b)) ||
					 is_confirmed;
	}
	if (change->is_significant && !isnan(change->from_ipc_s))
		change->cause = change->from_instructions_s / change->seconds >= 0.5
					? CAUSE_INSTRUCTIONS
					: CAUSE_IPC;
	else if (unit->kind == UNIT_FUNCTION && a.seconds > 0 && b.seconds > 0 &&
		 unit_is_inlined(comparison, unit, 0) != unit_is_inlined(comparison, unit, 1))
		change->cause = CAUSE_INLINING;
}

static void judge_whole(const struct trial *trial, struct unit *whole)
{
	const struct comparison *comparison = trial->comparison;
	struct unit_cost a = unit_mean(comparison, whole, 0), b = unit_mean(comparison, whole, 1);
	struct change *change = &whole->change;
	split(change, a, b);
	double size = fabs(change->seconds), longer = MAX(a.seconds, b.seconds);
	if (comparison_has_repeats(comparison)) {
		g_autofree double *walls = g_new(double, trial->count);
		for (int run = 0; run < trial->count; run++)
			walls[run] = whole->costs[run].seconds;
		struct difference difference =
			difference_of(walls, trial->first_count, trial->count, longer / 1000);
		change->error_s = difference.error;
		change->is_significant =
			difference.p < FALSE_CLAIMS && size > LEAST_OF_RUN * longer;
	} else {
		change->is_significant = size > RUN_NOISE * longer + START_UP_NOISE_S ||
					 (size > RUN_NOISE / 2 * longer + START_UP_NOISE_S &&
					  counts_confirm(change, a, b, RUN_NOISE / 2));
	}
	change->is_significant &= !(comparison_lost_cpu_change(comparison) / change->seconds > 0.5);
}

static bool is_worth_testing(const struct trial *trial, const struct unit *unit)
{
	return MAX(unit_mean(trial->comparison, unit, 0).seconds,
		   unit_mean(trial->comparison, unit, 1).seconds) >= LEAST_TESTED * trial->all_s;
}

void judge_changes(struct comparison *comparison)
{
	g_autoptr(GPtrArray) tested = g_ptr_array_new();
	struct trial trial = {comparison,
			      tested,
			      (int)comparison->runs->len,
			      comparison_run_count(comparison, 0),
			      0,
			      ROUTINE_NOISE};
	// What takes a core away also takes its caches.
	trial.routine_noise *= comparison_is_disturbed(comparison) ? 2 : 1;
	for (guint run = 0; run < comparison->runs->len; run++)
		trial.all_s += comparison_run(comparison, run)->overview->all_s / trial.count;
	for (int kind = 0; kind < UNIT_KINDS; kind++) {
		const GPtrArray *units = comparison->units[kind];
		g_ptr_array_set_size(tested, 0);
		for (guint i = 0; i < units->len; i++)
			if (is_worth_testing(&trial, units->pdata[i]))
				g_ptr_array_add(tested, units->pdata[i]);
		for (guint i = 0; i < units->len; i++)
			judge_unit(&trial, units->pdata[i],
				   trial.all_s > 0 && is_worth_testing(&trial, units->pdata[i]));
	}
	judge_whole(&trial, &comparison->whole);
}
