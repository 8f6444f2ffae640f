#include "analysis/diff/warnings.h"

#include "analysis/diff/significance.h"

#include <math.h>
#include <string.h>

#define WARN(comparison, ...) g_ptr_array_add((comparison)->warnings, g_strdup_printf(__VA_ARGS__))

static const int FEWEST_RUN_SAMPLES = 100; // with fewer, one sample is over 1% of the run
static const double LEAST_SHARED = 0.2;    // of the time of two builds of one program
// Runs of the same work differ by less. Compilers change the flops, as when they hoist a division.
static const double MESSAGES_TOLERANCE = 0.1, FLOPS_TOLERANCE = 0.2;

const char *side_label(int side)
{
	static const char letters[MOST_SIDES][2] = {"A", "B", "C", "D", "E", "F", "G", "H", "I",
						    "J", "K", "L", "M", "N", "O", "P", "Q", "R",
						    "S", "T", "U", "V", "W", "X", "Y", "Z"};
	return letters[side];
}

static void warn_run(struct comparison *comparison, const struct compared_run *compared)
{
	const struct run *run = run_of(compared->profile);
	if (!run->complete)
		WARN(comparison, "%s is incomplete: %s. Its times are of a part of the work.",
		     compared->name,
		     run->running ? "it is still running"
				  : "a process died, or its file is missing");
	else if (run->exit_status > 0)
		WARN(comparison, "%s ended with status %d, and may not have done all its work.",
		     compared->name, run->exit_status);
	if (run->unnamed_modules)
		WARN(comparison,
		     "%s lacks the names of some of its code, which so matches nothing.",
		     compared->name);
	if (run->samples < FEWEST_RUN_SAMPLES)
		WARN(comparison, "%s has too few samples to compare its functions.",
		     compared->name);
}

static bool is_related(const struct comparison *comparison, int side)
{
	double shared = 0, all[2] = {0};
	for_each_pointer (const struct unit, unit, comparison->units[UNIT_FUNCTION]) {
		if (unit->function_kind != FUNCTION_CODE || unit->folded_into)
			continue;
		double first = unit_mean(comparison, unit, 0).seconds,
		       other = unit_mean(comparison, unit, side).seconds;
		all[0] += first;
		all[1] += other;
		if (first > 0 && other > 0)
			shared += first + other;
	}
	return shared >= LEAST_SHARED * (all[0] + all[1]) || all[0] == 0 || all[1] == 0;
}

static double collectives_and_sends(const struct profile *profile)
{
	double count = 0;
	for_each (const struct call_bucket, bucket, profile->tables[TABLE_BUCKETS])
		if (bucket->by == RAW_BY_SIZE)
			count += bucket->count;
	return count;
}

static bool differ(double a, double b, double share)
{
	return fabs(a - b) > share * MAX(a, b);
}

static void warn_work(struct comparison *comparison, int side)
{
	const struct profile *first = comparison_first_run(comparison, 0)->profile,
			     *other = comparison_first_run(comparison, side)->profile;
	double flops[] = {whole_on(comparison, 0).flops, whole_on(comparison, side).flops};
	double messages[] = {collectives_and_sends(first), collectives_and_sends(other)};
	const char *labels[] = {side_label(side), side_label(0)};
	if (comparison->is_scaling || run_of(first)->ranks != run_of(other)->ranks)
		return;
	if (MIN(messages[0], messages[1]) > 0 &&
	    differ(messages[0], messages[1], MESSAGES_TOLERANCE))
		WARN(comparison,
		     "%s sent %.2f times as many messages as %s. Did they do the same work?",
		     labels[0], messages[1] / messages[0], labels[1]);
	else if (MIN(flops[0], flops[1]) > FEWEST_FLOPS &&
		 differ(flops[0], flops[1], FLOPS_TOLERANCE))
		WARN(comparison,
		     "%s did %.2f times as many flops as %s. Did they do the same work?", labels[0],
		     flops[1] / flops[0], labels[1]);
}

static void warn_counts(struct comparison *comparison)
{
	int with = NONE, without = NONE;
	for (int side = 0; side < comparison->sides; side++)
		if (isnan(whole_on(comparison, side).instructions))
			without = side;
		else
			with = side;
	if (with != NONE && without != NONE && !comparison->is_scaling)
		WARN(comparison,
		     "%s has counts and %s has none, so only their times compare. `sample-run "
		     "--count-into %s COMMAND` adds them.",
		     side_label(with), side_label(without),
		     comparison_first_run(comparison, without)->name);
}

static void warn_machine(struct comparison *comparison)
{
	double lost = comparison_lost_cpu_change(comparison);
	if (comparison_is_disturbed(comparison))
		WARN(comparison,
		     "%s went without a CPU for %.2f s longer than %s: other work had its cores. "
		     "Functions' own times leave that out.",
		     side_label(lost > 0), fabs(lost), side_label(lost < 0));
}

// Repeated runs of one side must be of one build.
static void warn_repeats(struct comparison *comparison, const struct compared_run *run)
{
	const struct compared_run *first = comparison_first_run(comparison, run->side);
	const struct profile *a = first->profile, *b = run->profile;
	bool is_same = run_of(a)->ranks == run_of(b)->ranks;
	for_each (const struct module, own, a->tables[TABLE_MODULES])
		for_each (const struct module, other, b->tables[TABLE_MODULES])
			if (!strcmp(own->name, run_of(a)->program) &&
			    !strcmp(other->name, run_of(b)->program))
				is_same &= !strcmp(own->build_id, other->build_id);
	if (!is_same)
		WARN(comparison,
		     "%s and %s count as repeats, but differ in their build or their ranks.",
		     first->name, run->name);
	for (const struct compared_run *earlier = first; earlier < run; earlier++)
		if (run_of(earlier->profile)->wall_s == run_of(b)->wall_s &&
		    run_of(earlier->profile)->started == run_of(b)->started &&
		    !strcmp(run_of(earlier->profile)->raw_stamp, run_of(b)->raw_stamp))
			WARN(comparison,
			     "%s and %s are one run, which makes the spread look too small.",
			     earlier->name, run->name);
}

void comparison_add_warnings(struct comparison *comparison)
{
	for_each (const struct compared_run, compared, comparison->runs) {
		warn_run(comparison, compared);
		warn_repeats(comparison, compared);
	}
	for (int side = 1; side < comparison->sides; side++)
		if (is_related(comparison, side))
			warn_work(comparison, side);
		else
			WARN(comparison,
			     "%s and %s have hardly a function in common: they look like different "
			     "programs, and only their totals compare.",
			     side_label(0), side_label(side));
	warn_counts(comparison);
	if (comparison->sides == 2)
		warn_machine(comparison);
}
