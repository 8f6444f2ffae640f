// Hot code that was compiled without optimisation: one finding, as there is one thing to do.
#include "analysis/findings/properties.h"

#include "analysis/build.h"
#include "analysis/summaries/summarize.h"

static struct hot_location hot_location_in_function(const struct profile *profile,
						    const struct row *function)
{
	g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
	struct cost outside = {NONE, function->time.self};
	for_each_row (row, profile, VIEW_LOOPS) {
		if (row->key.function != function->key.function)
			continue;
		g_array_append_vals(costs, &(struct cost){row->key.loop, row->time.self}, 1);
		outside.seconds -= row->time.self;
	}
	return blame_among_loops(profile, function->key.function,
				 g_array_append_val(costs, outside));
}

void find_unoptimized_code(struct analysis *analysis)
{
	// -O2 mostly makes code two to five times as fast.
	const double gain = 0.5, fewest_samples = 20;
	const struct profile *profile = analysis->profile;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_FUNCTIONS);
	const struct row *hottest = NULL;
	double seconds = 0, samples = 0;
	for_each_pointer (const struct row, row, rows) {
		if (row->time.self <= 0 || !function_is_users(profile, row->key.function) ||
		    build_of(profile, row->key.function).level != 0)
			continue;
		// Without optimisation, the standard library's small templates are hot functions
		// too.
		if (!hottest || (!function_is_user_written(profile, hottest->key.function) &&
				 function_is_user_written(profile, row->key.function)))
			hottest = row;
		seconds += row->time.self;
		samples += row->time.samples;
	}
	if (!hottest || samples < fewest_samples || !analysis_is_worth(analysis, gain * seconds))
		return;
	struct finding *finding = analysis_add(analysis, gain * seconds, 0.9);
	g_autofree char *place = finding_set_hot_location(
		finding, profile, hot_location_in_function(profile, hottest));
	finding->is_estimate = true;
	finding->what = g_strdup_printf(
		"%s %s built %s.", place,
		hottest->time.self > ALL_BUT_A_LITTLE * seconds ? "was" : "and other hot code were",
		build_of(profile, hottest->key.function).level_flag ? "with -O0" : "without -O");
}
