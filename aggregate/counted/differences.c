#include "aggregate/counted/differences.h"

#include "aggregate/counted/check.h"
#include "profile/call_kinds.h"
#include "profile/work.h"

#include <math.h>
#include <string.h>

#define DID "The counted run did different work: "
#define MAY_HAVE "The counted run may have done different work: "
#define NO_RATES " Its counts give no rates."
#define HOW_TO_RESET " To count from the same start, reset its files and use --count-into."

static const double MOST_TRAFFIC_GAP = 0.05;
static const double SETUP_CALLS = 10; // of a rank, in an MPI function that only one run calls

static double gap_between(double a, double b)
{
	return a == b ? 0 : fabs(a - b) / MAX(a, b);
}

static void add_plain_calls(const struct counted_run *run, const struct profile *profile)
{
	for_each_row (row, profile, VIEW_FUNCTIONS) {
		const struct function *function = function_at(profile, row->key.function);
		if (function->kind == FUNCTION_MPI)
			counted_run_call(run, function->name)->plain =
				(struct call_totals){row->calls, row->bytes};
	}
}

struct traffic_sums {
	struct call_pair all;
	struct call_pair busiest, most_changed;
	double largest_gap;
};

// A restart skips set-up calls, which may move more bytes than all the steps. So bytes are compared
// only where the calls are as many.
static void add_pair(struct traffic_sums *sums, struct call_pair pair, double setup_calls)
{
	double call_gap = gap_between(pair.plain.calls, pair.counted.calls),
	       gap = MAX(call_gap, gap_between(pair.plain.bytes, pair.counted.bytes)),
	       calls = MAX(pair.plain.calls, pair.counted.calls);
	if (gap > sums->largest_gap) {
		sums->largest_gap = gap;
		sums->most_changed = pair;
	}
	if (call_gap == 1 && calls <= setup_calls)
		return;
	if (calls > MAX(sums->busiest.plain.calls, sums->busiest.counted.calls))
		sums->busiest = pair;
	sums->all.plain.calls += pair.plain.calls;
	sums->all.counted.calls += pair.counted.calls;
	if (call_gap > 0)
		return;
	sums->all.plain.bytes += pair.plain.bytes;
	sums->all.counted.bytes += pair.counted.bytes;
}

static enum difference note_traffic(const struct counted_run *run, struct profile *profile)
{
	add_plain_calls(run, profile);
	double setup_calls = SETUP_CALLS * run_of(profile)->ranks;
	struct traffic_sums sums = {0};
	GHashTableIter all;
	void *name, *pair;
	for (g_hash_table_iter_init(&all, run->calls); g_hash_table_iter_next(&all, &name, &pair);)
		if (call_type_of(name).time == TIME_MPI && !call_type_of(name).is_repeated)
			add_pair(&sums, *(struct call_pair *)pair, setup_calls);
	const struct call_pair *example = &sums.most_changed, *total = &sums.all;
	if (!example->name)
		return DIFFERENCE_NONE;
	bool is_large = gap_between(sums.busiest.plain.calls, sums.busiest.counted.calls) >
				MOST_TRAFFIC_GAP ||
			gap_between(total->plain.bytes, total->counted.bytes) > MOST_TRAFFIC_GAP ||
			(gap_between(total->plain.calls, total->counted.calls) > MOST_TRAFFIC_GAP &&
			 fabs(total->plain.calls - total->counted.calls) > setup_calls);
	if (example->plain.calls != example->counted.calls)
		profile_note(profile, true,
			     DID "it called %s %.0f times, and the plain run %.0f.%s",
			     example->name, example->counted.calls, example->plain.calls,
			     is_large ? NO_RATES : "");
	else
		profile_note(profile, true,
			     DID "its %s moved %.0f bytes, and the plain run's %.0f.%s",
			     example->name, example->counted.bytes, example->plain.bytes,
			     is_large ? NO_RATES : "");
	return is_large ? DIFFERENCE_LARGE : DIFFERENCE_SMALL;
}

static enum difference note_status(const struct counted_run *run, struct profile *plain)
{
	int status = run_of(run->profile)->exit_status, plain_status = run_of(plain)->exit_status;
	if (status == NONE || plain_status == NONE || status == plain_status)
		return DIFFERENCE_NONE;
	profile_note(plain, true,
		     DID "it exited with status %d, and the plain run with %d." NO_RATES, status,
		     plain_status);
	return DIFFERENCE_LARGE;
}

// The launcher, and the way to the program, may be another.
static const char *arguments_of(const char *command, const char *program)
{
	g_autofree char *word = g_strconcat(program, " ", NULL);
	if (g_str_has_suffix(command, program))
		return "";
	return strstr(command, word) ? strstr(command, word) + strlen(word) : command;
}

static enum difference note_arguments(const struct counted_run *run, struct profile *plain)
{
	const char *command = run_of(run->profile)->command, *program = run_of(plain)->program;
	if (!strcmp(arguments_of(command, program), arguments_of(run_of(plain)->command, program)))
		return DIFFERENCE_NONE;
	profile_note(plain, true, MAY_HAVE "it was `%s`, and the plain run `%s`.", command,
		     run_of(plain)->command);
	return DIFFERENCE_SMALL;
}

static enum difference note_input(const struct counted_run *run, struct profile *plain)
{
	const struct run *first = run_of(plain);
	if (!first->started_ns || run->newest_input_ns < first->started_ns ||
	    (double)(run->newest_input_ns - first->started_ns) > 1e9 * first->wall_s + FILE_TICK_NS)
		return DIFFERENCE_NONE;
	profile_note(plain, true,
		     MAY_HAVE "it found %s, which was written during the plain run." HOW_TO_RESET,
		     run->newest_input);
	return DIFFERENCE_SMALL;
}

// A sample proves that the plain run was in that code.
static enum difference note_skipped_code(struct profile *plain, double code_s)
{
	const double least_share = 0.02, least_samples = 5;
	const struct row *longest = NULL;
	for_each (const struct row, row, plain->tables[TABLE_ROWS]) {
		if (row->key.view != VIEW_FUNCTIONS && row->key.view != VIEW_LOOPS)
			continue;
		struct work work = work_unpack(row->work);
		if (work_is_empty(&work) && function_is_users(plain, row->key.function) &&
		    rate_inputs_unpack(row->rate_inputs).work_s > least_share * code_s &&
		    row->time.samples >= least_samples &&
		    (!longest || row->time.self > longest->time.self))
			longest = row;
	}
	if (!longest)
		return DIFFERENCE_NONE;
	profile_note(plain, true,
		     MAY_HAVE "it has no counts for %s%s, where the plain run spent %.2f s.",
		     longest->key.view == VIEW_LOOPS ? "a loop in " : "",
		     function_at(plain, longest->key.function)->name, longest->time.self);
	return DIFFERENCE_SMALL;
}

// Counted copies have taken 0.9 to 1.4 times as long as their originals, and 2 times at worst,
// after the time to make them. With no other sign of different work, only far more than that is
// one.
static enum difference note_time(const struct counted_totals *totals, struct profile *plain,
				 double counted_code_s, bool has_other_signs)
{
	const double least_ratio = has_other_signs ? 0.7 : 0.4,
		     most_ratio = has_other_signs ? 2 : 4, sampling_error_s = 0.02,
		     copying_s = has_other_signs ? 0.2 : 1;
	double plain_s = 0;
	for_each (const struct thread, thread, plain->tables[TABLE_THREADS])
		plain_s += thread->time_s[TIME_COMPUTE] + thread->time_s[TIME_OPENMP];
	if (totals->sampled_s + sampling_error_s >= least_ratio * counted_code_s &&
	    totals->sampled_s <= most_ratio * plain_s + copying_s * run_of(plain)->ranks)
		return DIFFERENCE_NONE;
	profile_note(plain, true,
		     MAY_HAVE "it computed for %.2f s, and the plain run for %.2f s." NO_RATES,
		     totals->sampled_s, plain_s);
	return DIFFERENCE_LARGE;
}

static void note_other_builds(const struct counted_run *run, struct profile *plain)
{
	for_each (const struct binary_identity, identity, run->modules) {
		int replaced = module_replaced_by(run, plain, identity);
		if (replaced != NONE)
			profile_note(
				plain, true,
				"The counted run had another build of %s, which has no counts.",
				module_at(plain, replaced)->name);
	}
}

static void keep_larger(enum difference *largest, enum difference difference)
{
	*largest = MAX(*largest, difference);
}

enum difference counted_note_differences(const struct counted_run *run,
					 const struct counted_totals *totals, struct profile *plain)
{
	struct rate_inputs code = {0};
	for_each_row (row, plain, VIEW_FUNCTIONS) {
		struct rate_inputs own = rate_inputs_unpack(row->rate_inputs);
		rate_inputs_add(&code, &own, 1);
	}
	enum difference largest = note_status(run, plain);
	keep_larger(&largest, note_arguments(run, plain));
	keep_larger(&largest, note_input(run, plain));
	keep_larger(&largest, note_traffic(run, plain));
	note_other_builds(run, plain);
	if (totals->is_whole)
		keep_larger(&largest, note_skipped_code(plain, code.work_s));
	if (totals->has_other_threads) {
		profile_note(plain, true,
			     DID "it had other threads or processes than the plain run.");
		keep_larger(&largest, DIFFERENCE_SMALL);
	}
	if (largest < DIFFERENCE_LARGE)
		keep_larger(&largest,
			    note_time(totals, plain, code.seconds, largest != DIFFERENCE_NONE));
	return largest;
}
