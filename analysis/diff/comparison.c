#include "analysis/diff/comparison.h"

#include "analysis/diff/costs.h"
#include "analysis/diff/identities.h"
#include "analysis/diff/significance.h"
#include "analysis/diff/warnings.h"
#include "analysis/rates.h"

#include <math.h>

static void unit_free(void *unit)
{
	g_free(((struct unit *)unit)->costs);
	g_free(unit);
}

void comparison_init(struct comparison *comparison)
{
	*comparison = (struct comparison){g_array_new(FALSE, TRUE, sizeof(struct compared_run)),
					  .warnings = g_ptr_array_new_with_free_func(g_free),
					  .strings = g_string_chunk_new(4096)};
	for (int kind = 0; kind < UNIT_KINDS; kind++)
		comparison->units[kind] = g_ptr_array_new_with_free_func(unit_free);
}

void comparison_clear(struct comparison *comparison)
{
	if (!comparison->runs)
		return;
	g_clear_pointer(&comparison->identities, identities_destroy);
	for (int kind = 0; kind < UNIT_KINDS; kind++)
		g_ptr_array_unref(comparison->units[kind]);
	g_free(comparison->whole.costs);
	g_array_unref(comparison->runs);
	g_ptr_array_unref(comparison->warnings);
	g_string_chunk_free(comparison->strings);
}

void comparison_add_run(struct comparison *comparison, struct compared_run run)
{
	g_array_append_val(comparison->runs, run);
	comparison->sides = run.side + 1;
}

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
	for (guint i = 0; i < comparison->runs->len; i++)
		count += comparison_run(comparison, i)->side == side;
	return count;
}

// Counts hardly vary, so it is enough that some of the runs have them.
struct unit_cost unit_mean(const struct comparison *comparison, const struct unit *unit, int side)
{
	enum {
		FIELDS = sizeof(struct unit_cost) / sizeof(double)
	};
	union fields {
		struct unit_cost cost;
		double of[FIELDS];
	} sums = {0}, counts = {0};
	for (guint i = 0; i < comparison->runs->len; i++) {
		union fields own = {unit->costs[i]};
		for (int field = 0; comparison_run(comparison, i)->side == side && field < FIELDS;
		     field++) {
			sums.of[field] += isnan(own.of[field]) ? 0 : own.of[field];
			counts.of[field] += !isnan(own.of[field]);
		}
	}
	for (int field = 0; field < FIELDS; field++)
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
	for (guint i = 0; i < functions->len; i++) {
		const struct unit *unit = functions->pdata[i];
		is_any |= unit->change.is_significant && unit->function_kind != FUNCTION_STATE;
	}
	return is_any;
}

static double weight_of(const struct comparison *comparison, const struct unit *unit)
{
	double most = 0;
	for (guint i = 0; i < comparison->runs->len; i++)
		most = MAX(most, unit->costs[i].seconds);
	return comparison->sides == 2 ? fabs(unit->change.seconds) : most;
}

static int by_weight(const void *a, const void *b, void *comparison)
{
	const struct unit *left = *(struct unit *const *)a, *right = *(struct unit *const *)b;
	double first = weight_of(comparison, left), second = weight_of(comparison, right);
	return first != second ? (first < second) - (first > second)
			       : g_strcmp0(left->name, right->name);
}

void comparison_finish(struct comparison *comparison)
{
	comparison->identities = identities_create(comparison);
	costs_gather(comparison);
	if (comparison->sides == 2)
		judge_changes(comparison);
	comparison_add_warnings(comparison);
	for (int kind = 0; kind < UNIT_KINDS; kind++)
		g_ptr_array_sort_with_data(comparison->units[kind], by_weight, comparison);
}
