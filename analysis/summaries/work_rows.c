// Counts are known by address and time by call path, and a sample lands some instructions after the
// slow one. So only functions, loops and modules have rates from their own counts. Lines and
// classes take those of the loop that they are in, and call paths those of their functions.
#include "analysis/summaries/work_rows.h"

#include "base/sums.h"

// With this much of a function's time, a call path has about that much of its counts too.
static const double NEARLY_ALL = 0.9;

struct filling {
	const struct work_sums *sums;
	const struct profile *profile;
	const struct attribution *attribution;
	struct work *work; // by row
	struct rate_inputs *rate_inputs;
	struct rate_inputs *scopes; // by loop, then by function for its code outside loops
};

static enum view view_of(const struct filling *filling, const struct link *link)
{
	return row_at(filling->profile, link->row)->key.view;
}

static bool has_own_rates(enum view view)
{
	return view == VIEW_FUNCTIONS || view == VIEW_LOOPS || view == VIEW_MODULES ||
	       view == VIEW_ROUTINES;
}

// A function that is not kept in detail is one scope.
static struct rate_inputs *scope_of(const struct filling *filling, int location)
{
	int function = location_function(filling->profile, location),
	    loop = location_at(filling->profile, location)->loop;
	bool in_loop = loop != NONE && filling->sums->by_function[function].of[WORK_EXECUTIONS];
	return &filling->scopes[in_loop ? loop
					: profile_count(filling->profile, TABLE_LOOPS) + function];
}

static void add_location(struct filling *filling, int location)
{
	const struct work *work = &filling->sums->by_location[location];
	bool is_covered = filling->sums->is_covered[location_function(filling->profile, location)];
	if (is_covered)
		rate_inputs_add_work(scope_of(filling, location), work);
	for_each_link (link, filling->attribution, filling->attribution->of_location[location]) {
		if (!link->self)
			continue;
		struct work *sum = &filling->work[link->row];
		work_add(sum, work);
		if (!is_covered) // what was missed may belong to any of its lines
			sum->of[WORK_MISSED_NS] = MAX(sum->of[WORK_MISSED_NS], 1);
		else if (has_own_rates(view_of(filling, link)))
			rate_inputs_add_work(&filling->rate_inputs[link->row], work);
	}
}

static struct rate_inputs times_of(const struct filling *filling, int context)
{
	return rate_inputs_of_times(
		filling->sums->by_context[context],
		filling->sums->is_covered[context_function(filling->profile, context)]);
}

static void add_context(struct filling *filling, int context)
{
	struct rate_inputs times = times_of(filling, context), shared = {.work_s = times.work_s};
	const struct rate_inputs *scope =
		scope_of(filling, context_at(filling->profile, context)->location);
	if (scope->instructions > 0 && scope->seconds > 0) {
		shared = (struct rate_inputs){0};
		rate_inputs_add(&shared, scope, times.seconds / scope->seconds);
		shared.work_s = times.work_s;
		shared.samples = times.samples;
	}
	for_each_link (link, filling->attribution, filling->attribution->of_context[context]) {
		enum view view = view_of(filling, link);
		if (link->self && has_own_rates(view))
			rate_inputs_add(&filling->rate_inputs[link->row], &times, 1);
		else if (link->self &&
			 (view == VIEW_LINES || view == VIEW_ADDRESSES || view == VIEW_CLASSES))
			rate_inputs_add(&filling->rate_inputs[link->row], &shared, 1);
	}
}

// Sums one function's time by the rows that stand for call paths.
static void sum_paths(const struct filling *filling, int function, struct sums *below,
		      struct sums *rows)
{
	for (int i = 0; i < below->count; i++) {
		int context = below->touched[i];
		for_each_link (link, filling->attribution,
			       filling->attribution->of_context[context])
			if (view_spreads_total(view_of(filling, link)) && link->total)
				sums_add(rows, link->row, below->values[context]);
			else if ((view_of(filling, link) == VIEW_LIBRARIES ||
				  view_of(filling, link) == VIEW_ENTRIES) &&
				 context_function(filling->profile, context) == function)
				sums_add(rows, link->row,
					 filling->sums->by_context[context].work_s);
	}
}

static void share_function(struct filling *filling, int function, const struct sums *rows)
{
	const struct work_sums *sums = filling->sums;
	struct rate_inputs whole =
		rate_inputs_of_times(sums->function_times[function], sums->is_covered[function]);
	if (whole.seconds > 0)
		rate_inputs_add_work(&whole, &sums->by_function[function]);
	for (int i = 0; i < rows->count; i++) {
		int row = rows->touched[i];
		double share = rows->values[row] / whole.work_s;
		struct rate_inputs part = whole;
		if (share < NEARLY_ALL)
			part.sure_s = 0;
		rate_inputs_add(&filling->rate_inputs[row], &part, share);
	}
}

static void share_among_paths(struct filling *filling)
{
	const struct profile *profile = filling->profile;
	int contexts = profile_count(profile, TABLE_CONTEXTS),
	    functions = profile_count(profile, TABLE_FUNCTIONS);
	// Each function's contexts as a list of ids + 1.
	g_autofree int *first = g_new0(int, functions + 1), *next = g_new0(int, contexts + 1);
	for (int id = 0; id < contexts; id++) {
		if (filling->sums->by_context[id].work_s <= 0)
			continue;
		next[id] = first[context_function(profile, id)];
		first[context_function(profile, id)] = id + 1;
	}
	struct sums below = sums_create(contexts),
		    rows = sums_create(profile_count(profile, TABLE_ROWS));
	for (int function = 0; function < functions; function++) {
		for (int id = first[function] - 1; id != NONE; id = next[id] - 1)
			for (int above = id; above != NONE;
			     above = attribution_parent(profile, above))
				sums_add(&below, above, filling->sums->by_context[id].work_s);
		sum_paths(filling, function, &below, &rows);
		share_function(filling, function, &rows);
		sums_reset(&below);
		sums_reset(&rows);
	}
	sums_destroy(&below);
	sums_destroy(&rows);
}

void work_fill_rows(const struct work_sums *sums, const struct attribution *attribution)
{
	const struct profile *profile = sums->profile;
	int rows = profile_count(profile, TABLE_ROWS),
	    contexts = profile_count(profile, TABLE_CONTEXTS);
	g_autofree struct work *work = g_new0(struct work, rows + 1);
	g_autofree struct rate_inputs *rate_inputs = g_new0(struct rate_inputs, rows + 1);
	g_autofree struct rate_inputs *scopes =
		g_new0(struct rate_inputs, profile_count(profile, TABLE_LOOPS) +
						   profile_count(profile, TABLE_FUNCTIONS) + 1);
	struct filling filling = {sums, profile, attribution, work, rate_inputs, scopes};
	for (int id = 0; id < profile_count(profile, TABLE_LOCATIONS); id++)
		if (sums->has_work[id])
			add_location(&filling, id);
	for (int id = 0; id < contexts; id++) {
		struct rate_inputs times = times_of(&filling, id);
		rate_inputs_add(scope_of(&filling, context_at(profile, id)->location), &times, 1);
	}
	for (int id = 0; id < contexts; id++)
		add_context(&filling, id);
	share_among_paths(&filling);
	for (int id = 0; id < rows; id++) {
		if (row_at(profile, id)->key.view == VIEW_FUNCTIONS)
			row_at(profile, id)->most_instructions =
				sums->most_instructions[row_at(profile, id)->key.function];
		row_at(profile, id)->work = work_pack(&work[id]);
		row_at(profile, id)->rate_inputs = rate_inputs_pack(&rate_inputs[id]);
	}
}
