#include "analysis/models/roofline.h"

#include <math.h>

// Both times are measured, so code at its ceiling can come out a little above it.
static double headroom(double seconds, double least_s)
{
	const double within_noise = 0.85;
	return seconds >= within_noise * least_s ? MAX(seconds / least_s, 1) : NAN;
}

static enum width costliest_width(const struct work *work)
{
	enum width costliest = WIDTH_SCALAR;
	for (enum width width = 0; width < WIDTHS; width++)
		if (ldexp(work_flops_at(work, width), -(int)width) >
		    ldexp(work_flops_at(work, costliest), -(int)costliest))
			costliest = width;
	return costliest;
}

bool roofline_place(struct roofline_point *point, const struct totals *totals,
		    const struct profile *profile, const struct machine *machine, double busy)
{
	const struct work *work = &totals->work;
	double flop_s = machine_flop_seconds(machine, work, WIDTH_SCALAR, 1),
	       widest_s = MIN(machine_flop_seconds(machine, work, WIDTHS - 1, 1), flop_s),
	       byte_s = machine_byte_seconds(machine, work, IN_L1, roofline_busy_at(IN_L1, busy)),
	       memory_s = machine_byte_seconds(machine, work, IN_MEMORY, busy),
	       least_s = MAX(flop_s, byte_s), seconds = totals->rate_inputs.seconds,
	       flops = (double)work->of[WORK_FLOPS];
	if (!totals_has_counted_rates(totals, profile) || least_s <= 0)
		return false;
	*point = (struct roofline_point){
		.gflops = flops / seconds / 1e9,
		.gb_per_s = ((double)work->of[WORK_LOADED] + (double)work->of[WORK_STORED]) /
			    seconds / 1e9,
		.width = costliest_width(work),
		.precision = (double)work->of[WORK_SINGLE_FLOPS] > flops / 2 ? PRECISION_SINGLE
									     : PRECISION_DOUBLE,
		.is_bound_by_bytes = byte_s > flop_s,
		.ceiling_gflops = flops > 0 ? flops / least_s / 1e9 : NAN,
		.headroom = headroom(seconds, least_s),
		.widest_headroom = headroom(seconds, MAX(widest_s, byte_s)),
		.memory_headroom = headroom(seconds, MAX(least_s, memory_s))};
	return true;
}
