#include "analysis/diff/units.h"

#include "analysis/rates.h"

#include <math.h>

const struct compared_run *comparison_first_run(const struct comparison *comparison, int side)
{
	guint index = 0;
	while (comparison_run(comparison, index)->side != side)
		index++;
	return comparison_run(comparison, index);
}

int comparison_run_count(const struct comparison *comparison, int side)
{
	int count = 0;
	for_each (const struct compared_run, compared, comparison->runs)
		count += compared->side == side;
	return count;
}

// Counts hardly vary, so it is enough that some of the runs have them.
struct unit_cost unit_mean(const struct comparison *comparison, const struct unit *unit, int side)
{
	union cost_fields sums = {0}, counts = {0};
	for (guint i = 0; i < comparison->runs->len; i++) {
		union cost_fields own = {unit->costs[i]};
		for (size_t field = 0; field < G_N_ELEMENTS(own.of); field++)
			if (comparison_run(comparison, i)->side == side && !isnan(own.of[field])) {
				sums.of[field] += own.of[field];
				counts.of[field]++;
			}
	}
	for (size_t field = 0; field < G_N_ELEMENTS(sums.of); field++)
		sums.of[field] = counts.of[field] > 0 ? sums.of[field] / counts.of[field] : NAN;
	return sums.cost;
}

static bool has_enough_samples(const struct comparison *comparison, struct unit_cost mean, int side)
{
	return mean.samples * comparison_run_count(comparison, side) >= FEWEST_SAMPLES;
}

double unit_ipc(const struct comparison *comparison, const struct unit *unit, int side)
{
	struct unit_cost mean = unit_mean(comparison, unit, side);
	return has_enough_samples(comparison, mean, side) && mean.cycles > 0
		       ? mean.instructions / mean.cycles
		       : NAN;
}

double unit_gflops(const struct comparison *comparison, const struct unit *unit, int side)
{
	struct unit_cost mean = unit_mean(comparison, unit, side);
	return has_enough_samples(comparison, mean, side) && mean.seconds > 0
		       ? mean.flops / mean.seconds / 1e9
		       : NAN;
}

bool unit_is_inlined(const struct comparison *comparison, const struct unit *unit, int side)
{
	struct unit_cost mean = unit_mean(comparison, unit, side);
	if (unit->folded_into)
		return mean.seconds == 0;
	return mean.instructions > 0 && mean.inlined_instructions > 0
		       ? mean.inlined_instructions > mean.instructions / 2
		       : mean.inlined_s > mean.seconds / 2;
}

bool comparison_is_significant(const struct comparison *comparison)
{
	bool is_any = comparison->whole.change.is_significant;
	const GPtrArray *functions = comparison->units[UNIT_FUNCTION];
	for_each_pointer (const struct unit, unit, functions)
		is_any |= unit->change.is_significant && unit->function_kind != FUNCTION_STATE;
	return is_any;
}
