#include "analysis/models/compute.h"

#include <math.h>

enum {
	INSTRUCTIONS_A_CYCLE = 4 // about the most that today's cores keep up
};

static bool has_both(const struct move *move, enum cache_level level)
{
	return move->here->gb_per_s[level].alone && move->there->gb_per_s[level].alone;
}

static double flop_ratio(const struct move *move, enum width width)
{
	const struct work one = {.of[WORK_FLOPS] = 1};
	return machine_flop_seconds(move->there, &one, width, move->busy) /
	       machine_flop_seconds(move->here, &one, width, move->busy);
}

double move_clock_ratio(const struct move *move)
{
	return move->here->clock_ghz && move->there->clock_ghz
		       ? move->here->clock_ghz / move->there->clock_ghz
		       : flop_ratio(move, WIDTH_SCALAR);
}

static double level_ratio(const struct move *move, enum cache_level level)
{
	return machine_rate(move->here, move->here->gb_per_s[level], move->busy) /
	       machine_rate(move->there, move->there->gb_per_s[level], move->busy);
}

// What the core needs even if it never waits. Only limits that both files give count.
static double core_seconds(const struct move *move, const struct machine *machine,
			   const struct work *work)
{
	double seconds = machine_flop_seconds(machine, work, WIDTH_SCALAR, move->busy);
	if (has_both(move, IN_L1))
		seconds = fmax(seconds, machine_byte_seconds(machine, work, IN_L1, move->busy));
	if (move->here->clock_ghz && move->there->clock_ghz)
		seconds = fmax(seconds, (double)work->of[WORK_INSTRUCTIONS] / INSTRUCTIONS_A_CYCLE /
						machine->clock_ghz / 1e9);
	return seconds;
}

// The time there, if the stalls are for that level's data as far as the bytes allow.
static double stalls_on(const struct move *move, double stalled_s, const struct work *work,
			enum cache_level level)
{
	double data_s =
		work ? fmin(stalled_s, machine_byte_seconds(move->here, work, level, move->busy))
		     : stalled_s;
	return data_s * level_ratio(move, level) + (stalled_s - data_s) * move_clock_ratio(move);
}

struct estimate compute_estimate(const struct move *move, double seconds, const struct work *work)
{
	double needed_s = work ? core_seconds(move, move->here, work) : 0,
	       core_s = fmin(needed_s, seconds), stalled_s = seconds - core_s,
	       on_clock_s = stalled_s * move_clock_ratio(move);
	// Nothing tells stalls for results from stalls for data.
	struct estimate estimate =
		estimate_of((on_clock_s + stalls_on(move, stalled_s, work, IN_MEMORY)) / 2);
	estimate_allow(&estimate, on_clock_s);
	for (enum cache_level level = work ? IN_L2 : IN_L1; level < CACHE_LEVELS; level++)
		if (has_both(move, level))
			estimate_allow(&estimate, stalls_on(move, stalled_s, work, level));
	for (enum width width = 0; !work && width < WIDTHS; width++)
		estimate_allow(&estimate, seconds * flop_ratio(move, width));
	if (core_s > 0)
		estimate_add(&estimate, estimate_of(core_seconds(move, move->there, work)),
			     core_s / needed_s);
	return estimate;
}
