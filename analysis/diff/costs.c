#include "analysis/diff/costs.h"

#include "analysis/diff/identities.h"
#include "profile/construct_values.h"

#include <math.h>

static bool is_counted(const struct profile *profile)
{
	return run_of(profile)->counting && run_of(profile)->counting != COUNTED_OTHER_WORK;
}

static bool has_count(const struct profile *profile, enum metric_role role)
{
	return is_counted(profile) || metric_with_role(profile, role) != NONE;
}

static double event_count(const struct profile *profile, const struct totals *totals,
			  enum metric_role role)
{
	int metric = metric_with_role(profile, role);
	return metric == NONE ? 0 : totals_count(totals, profile, metric);
}

struct unit_cost cost_of_row(const struct profile *profile, const struct row *row)
{
	struct totals totals = {0};
	totals_add_row(&totals, profile, row, false);
	struct unit_cost cost = {row->time.self,
				 row->time.samples,
				 event_count(profile, &totals, ROLE_INSTRUCTIONS),
				 event_count(profile, &totals, ROLE_CYCLES),
				 event_count(profile, &totals, ROLE_FLOPS),
				 .vector_flops = event_count(profile, &totals, ROLE_VECTOR_FLOPS)};
	cost.mix_flops = totals.sampled.flops;
	cost.mix_vector_flops = totals.sampled.vector_flops;
	cost.mix_bits = totals.sampled.flop_bits;
	if (is_counted(profile)) {
		cost.instructions = (double)totals.work.of[WORK_INSTRUCTIONS];
		cost.mix_flops = cost.flops = (double)totals.work.of[WORK_FLOPS];
		cost.mix_vector_flops = cost.vector_flops = work_vector_flops(&totals.work);
		cost.mix_bits = work_flop_bits(&totals.work);
	}
	return cost;
}

static void add_cost(struct unit *unit, guint run, struct unit_cost cost)
{
	if (!unit)
		return;
	cost.caused_s = 0; // stays with the unit that was blamed
	union cost_fields sum = {unit->costs[run]}, added = {cost};
	for (size_t field = 0; field < G_N_ELEMENTS(sum.of); field++)
		sum.of[field] += added.of[field];
	unit->costs[run] = sum.cost;
}

// A function that the counted run nearly covered has its counts, as in the reports.
static bool *find_covered(const struct profile *profile)
{
	bool *is_covered = g_new0(bool, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for_each_row (row, profile, VIEW_FUNCTIONS) {
		struct totals totals = {0};
		totals_add_row(&totals, profile, row, false);
		is_covered[row->key.function] = totals_is_covered(&totals);
	}
	return is_covered;
}

static void add_address(struct comparison *comparison, guint run, const struct row *row, double ghz,
			bool is_covered)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	struct unit_cost cost = cost_of_row(profile, row);
	if (is_counted(profile) && !is_covered)
		cost.instructions = cost.flops = cost.vector_flops = NAN;
	if (cycles_are_estimated(profile))
		cost.cycles = cost.seconds * ghz * 1e9;
	const struct frame *frame = identify_frame(comparison, run, row->key.location);
	if (frame != frame_at(profile, location_at(profile, row->key.location)->first_frame)) {
		cost.inlined_s = cost.seconds;
		cost.inlined_instructions = cost.instructions;
	}
	add_cost(identify_function(comparison, run, frame->function), run, cost);
	add_cost(identify_loop(comparison, run, row->key.location), run, cost);
	// Flags are set for the file that is compiled, whatever was inlined into it.
	add_cost(identify_file(comparison, run, row->key.function), run, cost);
	if (!isnan(cost.instructions) &&
	    module_does_work(profile, function_at(profile, row->key.function)->module))
		add_cost(&comparison->whole, run, cost);
}

static struct unit_cost cost_of_timed(const struct row *row)
{
	return (struct unit_cost){
		row->time.self, 0, NAN, NAN, NAN, NAN, .wait_s = MIN(row->wait_s, row->time.self)};
}

static void blame(struct comparison *comparison, guint run, int cause, int call, double seconds)
{
	identify_function(comparison, run, cause)->costs[run].caused_s += seconds;
	identify_function(comparison, run, call)->costs[run].caused_s -= seconds;
}

static void add_causes(struct comparison *comparison, guint run)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS])
		if (wait->cause.frame != NONE)
			blame(comparison, run, frame_at(profile, wait->cause.frame)->function,
			      row_at(profile, wait->site)->key.function, wait->seconds);
	for_each (const struct construct_row, row, profile->tables[TABLE_CONSTRUCTS]) {
		int cause = row->holder == NONE ? row->function
						: frame_at(profile, row->holder)->function;
		if (cause != NONE && row->context != NONE && row->kind != RAW_OMP_RUNTIME)
			blame(comparison, run, cause, context_function(profile, row->context),
			      construct_lost_s(row));
	}
}

static void add_run(struct comparison *comparison, guint run)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	g_autofree bool *is_covered = find_covered(profile);
	double ghz = profile_clock_ghz(profile);
	for_each (const struct row, row, profile->tables[TABLE_ROWS])
		if (row->key.view == VIEW_ADDRESSES)
			add_address(comparison, run, row, ghz, is_covered[row->key.function]);
		else if (row->key.view == VIEW_MPI)
			add_cost(identify_site(comparison, run, row), run, cost_of_timed(row));
		else if (row->key.view == VIEW_FUNCTIONS &&
			 function_at(profile, row->key.function)->kind != FUNCTION_CODE)
			add_cost(identify_function(comparison, run, row->key.function), run,
				 cost_of_timed(row));
	add_causes(comparison, run);
	comparison->whole.costs[run].seconds = comparison_run(comparison, run)->wall_s;
}

static void mark_unknown(struct unit *unit, guint run, const struct profile *profile)
{
	struct unit_cost *cost = &unit->costs[run];
	bool is_code = unit->function_kind == FUNCTION_CODE;
	if (!is_code || !has_count(profile, ROLE_INSTRUCTIONS) || isnan(cost->instructions))
		cost->instructions = cost->cycles = NAN;
	if (!is_code || !has_count(profile, ROLE_FLOPS))
		cost->flops = NAN;
	if (!is_code || !has_count(profile, ROLE_VECTOR_FLOPS))
		cost->vector_flops = NAN;
}

static bool is_absent(const struct comparison *comparison, const struct unit *unit, int side)
{
	struct unit_cost mean = unit_mean(comparison, unit, side);
	return mean.seconds == 0 && !(mean.instructions > 0);
}

// Without debug information, an inlined function shows only by being gone while its caller has
// grown. It then counts with that caller on both sides.
static void fold_call(struct comparison *comparison, guint run, const struct row *call,
		      GHashTable *folded)
{
	const double fewest_samples = 10; // with fewer, it may be gone by chance
	const double least_growth = 0.25; // of the call's time, as inlined code is faster
	const struct profile *profile = comparison_run(comparison, run)->profile;
	int side = comparison_run(comparison, run)->side;
	if (!function_is_users(profile, call->key.function) ||
	    !function_is_users(profile, call->key.caller) ||
	    function_at(profile, call->key.caller)->file != NONE)
		return;
	struct unit *callee = identify_function(comparison, run, call->key.function),
		    *caller = identify_function(comparison, run, call->key.caller);
	double growth = unit_mean(comparison, caller, !side).seconds -
			unit_mean(comparison, caller, side).seconds;
	if (callee->costs[run].samples >= fewest_samples &&
	    call->time.self > callee->costs[run].seconds / 2 &&
	    is_absent(comparison, callee, !side) &&
	    (is_absent(comparison, caller, !side) || growth > least_growth * call->time.self))
		g_hash_table_insert(folded, callee, caller);
}

static void fold_vanished(struct comparison *comparison)
{
	g_autoptr(GHashTable) folded = g_hash_table_new(NULL, NULL);
	for (guint run = 0; run < comparison->runs->len; run++) {
		const struct profile *profile = comparison_run(comparison, run)->profile;
		for_each_row (row, profile, VIEW_CALLS)
			fold_call(comparison, run, row, folded);
	}
	GHashTableIter all;
	void *callee, *caller;
	for (g_hash_table_iter_init(&all, folded);
	     g_hash_table_iter_next(&all, &callee, &caller);) {
		for (guint steps = g_hash_table_size(folded);
		     steps && g_hash_table_contains(folded, caller); steps--)
			caller = g_hash_table_lookup(folded, caller);
		if (g_hash_table_contains(folded, caller) || is_absent(comparison, caller, 0) ||
		    is_absent(comparison, caller, 1))
			continue;
		((struct unit *)callee)->folded_into = ((struct unit *)caller)->name;
		for (guint run = 0; run < comparison->runs->len; run++)
			add_cost(caller, run, ((struct unit *)callee)->costs[run]);
	}
}

void costs_gather(struct comparison *comparison)
{
	comparison->whole.costs = g_new0(struct unit_cost, comparison->runs->len);
	for (guint run = 0; run < comparison->runs->len; run++)
		add_run(comparison, run);
	for (guint run = 0; run < comparison->runs->len; run++) {
		const struct profile *profile = comparison_run(comparison, run)->profile;
		mark_unknown(&comparison->whole, run, profile);
		for (int kind = 0; kind < UNIT_KINDS; kind++)
			for (guint i = 0; i < comparison->units[kind]->len; i++)
				mark_unknown(comparison->units[kind]->pdata[i], run, profile);
	}
	if (comparison->sides == 2)
		fold_vanished(comparison);
}
