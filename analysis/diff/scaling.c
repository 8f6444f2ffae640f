#include "analysis/diff/scaling.h"

#include <math.h>

int overview_workers(const struct overview *overview)
{
	int workers = 0;
	for_each (const struct rank_overview, rank, overview->ranks)
		if (rank->rank != NONE)
			workers += MAX(rank->working_threads, 1);
	return MAX(workers, 1);
}

static int workers_of(const struct comparison *comparison, int side)
{
	return overview_workers(comparison_first_run(comparison, side)->overview);
}

// How much larger the problem is than at the first size.
static double growth_of(const struct comparison *comparison, enum scaling scaling, int side)
{
	return scaling == SCALING_WEAK
		       ? (double)workers_of(comparison, side) / workers_of(comparison, 0)
		       : 1;
}

struct scaling_point scaling_point(const struct comparison *comparison, enum scaling scaling,
				   int side)
{
	struct scaling_point point = {workers_of(comparison, side),
				      .wall_s = whole_on(comparison, side).seconds};
	point.speedup = growth_of(comparison, scaling, side) * whole_on(comparison, 0).seconds /
			point.wall_s;
	point.efficiency_pct = 100 * point.speedup * workers_of(comparison, 0) / point.workers;
	return point;
}

static double charged_s(const struct comparison *comparison, const struct unit *unit, int side)
{
	struct unit_cost mean = unit_mean(comparison, unit, side);
	return MAX(mean.seconds + mean.caused_s, 0);
}

double scaling_loss_pct(const struct comparison *comparison, enum scaling scaling,
			const struct unit *unit, int side)
{
	double all_s = 0;
	for_each (const struct compared_run, compared, comparison->runs)
		if (compared->side == side)
			all_s += compared->overview->all_s / comparison_run_count(comparison, side);
	double ideal_s = growth_of(comparison, scaling, side) * charged_s(comparison, unit, 0);
	return all_s > 0 ? 100 * (charged_s(comparison, unit, side) - ideal_s) / all_s : 0;
}

DEFINE_ORDER(by_loss, struct unit *, -(*item)->loss_pct)

void scaling_finish(struct comparison *comparison, enum scaling scaling)
{
	int last = comparison->sides - 1;
	for (int kind = 0; kind < UNIT_KINDS; kind++) {
		for_each_pointer (struct unit, unit, comparison->units[kind])
			unit->loss_pct = scaling_loss_pct(comparison, scaling, unit, last);
		g_ptr_array_sort(comparison->units[kind], by_loss);
	}
	double flops = whole_on(comparison, last).flops / whole_on(comparison, 0).flops;
	const double tolerance = 1.3; // halos and repeated work add flops as ranks are added
	if (isfinite(flops) &&
	    fabs(log(flops / growth_of(comparison, scaling, last))) > log(tolerance))
		g_ptr_array_add(comparison->warnings,
				g_strdup_printf("The largest run did %.2f times the flops of the "
						"smallest, where %s scaling has %.2f.",
						flops, scaling == SCALING_WEAK ? "weak" : "strong",
						growth_of(comparison, scaling, last)));
}
