#include "analysis/diff/comparison.h"

#include "analysis/diff/costs.h"
#include "analysis/diff/identities.h"
#include "analysis/diff/significance.h"
#include "analysis/diff/warnings.h"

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
	identities_create(comparison);
	costs_gather(comparison);
	if (comparison->sides == 2)
		changes_test(comparison);
	comparison_add_warnings(comparison);
	for (int kind = 0; kind < UNIT_KINDS; kind++)
		g_ptr_array_sort_with_data(comparison->units[kind], by_weight, comparison);
}
