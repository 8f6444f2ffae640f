#include "analysis/findings/diagnosis.h"

#include <math.h>

// Every comparison here is false for NAN, so that what is not known supports nothing.

static const double LOW_IPC = 1, VERY_LOW_IPC = 0.5;
static const double FEW_FLOPS = 0.1; // per instruction: code with fewer is not numerical

bool metrics_of_row(struct metrics *metrics, const struct profile *profile, const struct row *row)
{
	struct totals totals = {0};
	totals_add_row(&totals, profile, row, false);
	double cycles = totals_cycles(&totals, profile), ipc = totals_ipc(&totals, profile),
	       flops = totals_gflops(&totals, profile) * 1e9 * row->time.self;
	double vector_flops =
		flops == 0 ? 0 : flops * totals_vector_percent(&totals, profile) / 100;
	*metrics = (struct metrics){row->time.self,
				    row->time.samples,
				    cycles,
				    ipc * cycles,
				    flops,
				    vector_flops,
				    .vector_operations = NAN,
				    .plain_flops = flops,
				    .divides = NAN,
				    .bytes = NAN,
				    .trips = totals_trips(&totals)};
	const int64_t *of = totals.work.of;
	if (totals_is_covered(&totals) && of[WORK_INSTRUCTIONS]) {
		// Rates leave out threads without counts, and these must match them.
		double scale = metrics->instructions / (double)of[WORK_INSTRUCTIONS];
		double lane_bits = of[WORK_SINGLE_FLOPS] > of[WORK_DOUBLE_FLOPS] ? 32 : 64;
		metrics->vector_operations =
			vector_flops > 0 ? vector_flops * lane_bits / totals_vector_bits(&totals)
					 : 0;
		metrics->plain_flops =
			scale * ((double)of[WORK_DOUBLE_FLOPS] + (double)of[WORK_SINGLE_FLOPS]);
		metrics->divides = scale * ((double)of[WORK_DIVIDES] + (double)of[WORK_ROOTS]);
		metrics->bytes = scale * ((double)of[WORK_LOADED] + (double)of[WORK_STORED]);
	}
	return isfinite(metrics->instructions) && cycles > 0;
}

void metrics_subtract(struct metrics *whole, const struct metrics *part)
{
	whole->seconds -= part->seconds;
	whole->samples -= part->samples;
	whole->cycles -= part->cycles;
	whole->instructions -= part->instructions;
	whole->flops -= part->flops;
	whole->vector_flops -= part->vector_flops;
	whole->vector_operations -= part->vector_operations;
	whole->plain_flops -= part->plain_flops;
	whole->divides -= part->divides;
	whole->bytes -= part->bytes;
}

static enum bottleneck diagnose_busy(const struct metrics *it)
{
	const double most_in_vectors = 0.1, fewest_trips = 8;
	if (it->flops >= FEW_FLOPS * it->instructions &&
	    it->vector_flops < most_in_vectors * it->flops && it->plain_flops > it->flops / 2)
		return it->trips < fewest_trips ? SCALAR_SHORT_LOOP : SCALAR;
	return HEALTHY;
}

static enum bottleneck diagnose_stalled(const struct metrics *it)
{
	// The most cycles that an operation takes when it waits for the last, with some to spare.
	const double divide_cycles = 25, flop_cycles = 6;
	const double good_flops_a_cycle = 4, few_flops_a_byte = 0.25,
		     least_bytes_an_instruction = 0.5;
	if (it->flops >= good_flops_a_cycle * it->cycles) // wide vectors need few instructions
		return HEALTHY;
	double operations = it->flops - it->vector_flops + it->vector_operations;
	if (it->divides * operations / it->flops * divide_cycles >= it->cycles)
		return DIVIDES;
	bool may_be_chain = operations * flop_cycles >= it->cycles;
	bool is_very_low = it->instructions < VERY_LOW_IPC * it->cycles;
	if (may_be_chain && it->flops >= few_flops_a_byte * it->bytes)
		return CHAIN;
	if (it->flops < few_flops_a_byte * it->bytes &&
	    it->bytes >= least_bytes_an_instruction * it->instructions) {
		if (may_be_chain)
			return it->vector_flops > it->flops / 2 ? MEMORY : MEMORY_OR_CHAIN;
		// Code with few flops also gets an IPC under 1 from mispredicted branches.
		if (is_very_low || operations >= FEW_FLOPS * it->instructions)
			return MEMORY;
	}
	return is_very_low ? STALLS : HEALTHY;
}

// On a core with quick adds, a recurrence runs a little above an IPC of 1. No flag vectorises it.
static bool is_quick_chain(const struct metrics *it)
{
	const double highest_ipc = 1.5, least_flop_cycles = 2;
	return it->instructions < highest_ipc * it->cycles &&
	       it->flops * least_flop_cycles <= it->cycles && diagnose_stalled(it) == CHAIN;
}

enum bottleneck diagnose(const struct metrics *metrics)
{
	if (metrics->instructions < LOW_IPC * metrics->cycles)
		return diagnose_stalled(metrics);
	return is_quick_chain(metrics) ? HEALTHY : diagnose_busy(metrics);
}

double bottleneck_gain(enum bottleneck bottleneck, const struct metrics *metrics,
		       const struct build *build)
{
	if (bottleneck == HEALTHY)
		return 0;
	// Flags alone help only a long loop that the compiler did not try to vectorise.
	if (bottleneck == SCALAR || bottleneck == SCALAR_SHORT_LOOP)
		return bottleneck == SCALAR && build->is_known && !build->vectorizes ? HALVED
										     : HALVED / 2;
	double to_low_ipc = 1 - metrics->instructions / metrics->cycles / LOW_IPC;
	const double most_from_memory = 1.0 / 3; // the data has to be moved in any case
	return MIN(to_low_ipc,
		   bottleneck == DIVIDES || bottleneck == CHAIN ? HALVED : most_from_memory);
}
