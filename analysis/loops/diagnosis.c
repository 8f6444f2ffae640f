#include "analysis/loops/diagnosis.h"

#include <math.h>
#include <stdlib.h>

const char *const bound_names[BOUNDS] = {NULL,      "bandwidth", "stride",  "indirect",
					 "sharing", "chain",     "divider", "core"};
const char *const obstacle_names[OBSTACLES] = {NULL,       "checks", "call",      "recurrence",
					       "indirect", "stride", "few_trips", "errno",
					       "branch",   "sum",    "flags"};

// CPUs differ from the costs below by up to this factor, so a bound must lead by as much.
static const double LEAD = 1.5;

enum {
	FEWEST_REPLAYS = 5,
	FEWEST_VECTOR_TRIPS = 8,
	// A core overlaps the chains of shorter runs of a loop.
	FEWEST_CHAINED_TRIPS = 32,
};

// A core's cycles for each line, when it takes them in order and when the prefetcher cannot help.
static const double ordered_line_cycles[CACHE_LEVELS] = {0, 2, 4, 12},
		    scattered_line_cycles[CACHE_LEVELS] = {0, 4, 8, 25};

// The cycles that each bound alone would give a trip.
struct costs {
	double of[BOUNDS], memory;
	const struct array_access *culprits[BOUNDS];
};

// Whether all trips run the same instructions, but for errors.
static bool has_one_way(const struct body *body)
{
	return !body->branch_instructions ||
	       ((body->sets_errno || body->check) && !body->has_branches);
}

static enum bound bound_of_access(const struct array_access *access)
{
	if (access->pattern == ACCESS_INDIRECT || access->pattern == ACCESS_IRREGULAR)
		return BOUND_INDIRECT;
	return 2 * access->used_bytes < access->moved_bytes || access->has_conflicts
		       ? BOUND_STRIDE
		       : BOUND_BANDWIDTH;
}

static struct costs costs_of(const struct diagnosis *diagnosis, bool at_worst)
{
	const double instructions_a_cycle = 4, flop_units = 2, memory_units = 2.5;
	const struct body *body = diagnosis->body;
	struct costs costs = {0};
	costs.of[BOUND_CORE] =
		MAX((body->instructions + !has_one_way(body) * body->branch_instructions) /
			    instructions_a_cycle,
		    MAX(body->flop_instructions / flop_units,
			body->memory_instructions / memory_units));
	costs.of[BOUND_DIVIDER] = body->divide_instructions * (body->divide_bits > 256   ? 12
							       : body->divide_bits > 128 ? 7
											 : 4.5);
	if (!body->trips || body->trips >= FEWEST_CHAINED_TRIPS) {
		double *chain = &costs.of[body->chain_is_of_divides ? BOUND_DIVIDER : BOUND_CHAIN];
		*chain = MAX(*chain, body->chain_cycles);
	}
	double most[BOUNDS] = {0};
	for (const struct array_access *at = diagnosis->accesses;
	     at < diagnosis->accesses + diagnosis->access_count; at++) {
		enum bound bound = bound_of_access(at);
		bool is_ordered = bound != BOUND_INDIRECT && llabs(at->stride_bytes) <= CACHE_LINE;
		double cycles = at->moved_bytes / CACHE_LINE *
				(is_ordered ? ordered_line_cycles
					    : scattered_line_cycles)[at_worst ? at->farthest_level
									      : at->level];
		costs.of[bound] += cycles;
		costs.memory += cycles;
		if (cycles > most[bound]) {
			most[bound] = cycles;
			costs.culprits[bound] = at;
		}
	}
	return costs;
}

static enum bound costliest(const struct costs *costs, enum bound first, enum bound last)
{
	enum bound best = first;
	for (enum bound bound = first; bound <= last; bound++)
		if (costs->of[bound] > costs->of[best])
			best = bound;
	return best;
}

static enum bound bound_in_core(const struct costs *costs)
{
	double core = costs->of[BOUND_CORE], chain = costs->of[BOUND_CHAIN],
	       divider = costs->of[BOUND_DIVIDER];
	return chain >= LEAD * MAX(core, divider)   ? BOUND_CHAIN
	       : divider >= LEAD * MAX(core, chain) ? BOUND_DIVIDER
	       : core >= MAX(chain, divider)        ? BOUND_CORE
						    : BOUND_UNDECIDED;
}

static void find_bound(struct diagnosis *diagnosis)
{
	struct costs costs = costs_of(diagnosis, false), worst = costs_of(diagnosis, true);
	double in_core = costs.of[costliest(&costs, BOUND_CHAIN, BOUND_CORE)],
	       measured = diagnosis->trip_cycles;
	// A measured trip settles whether the core alone explains it.
	const double tolerance = LEAD * LEAD;
	bool is_slow = measured > tolerance * in_core, is_quick = measured < LEAD * in_core;
	if (is_slow && costs.memory < LEAD * in_core && tolerance * worst.memory > measured)
		costs = worst;
	diagnosis->may_wait_for_memory = worst.memory > in_core && !is_quick;
	// The same swap of loops cures a stride and a sum along it.
	bool is_strided_sum =
		diagnosis->body->carried == CARRIES_SUM && costs.of[BOUND_STRIDE] >= in_core;
	if (is_strided_sum)
		in_core = costs.of[costliest(&costs, BOUND_DIVIDER, BOUND_CORE)];
	if (costs.memory >= LEAD * in_core && !is_quick) {
		diagnosis->bound = costliest(&costs, BOUND_BANDWIDTH, BOUND_INDIRECT);
		diagnosis->culprit = costs.culprits[diagnosis->bound];
		diagnosis->share_above_core =
			1 - in_core / (isnan(measured) ? costs.memory : measured);
	} else if (!diagnosis->may_wait_for_memory && has_one_way(diagnosis->body) && !is_slow &&
		   !(tolerance * measured < in_core)) {
		diagnosis->bound = bound_in_core(&costs);
		diagnosis->share_above_core = 1 - costs.of[BOUND_CORE] / in_core;
	}
}

static bool lacks_flags(const struct diagnosis *diagnosis)
{
	return diagnosis->is_scalar && diagnosis->build.is_known && !diagnosis->build.vectorizes;
}

static enum obstacle find_obstacle(const struct diagnosis *diagnosis)
{
	const int longest_element = 16; // a complex number
	const struct body *body = diagnosis->body;
	bool is_indirect = false, is_strided = false;
	for (const struct array_access *at = diagnosis->accesses;
	     at < diagnosis->accesses + diagnosis->access_count; at++) {
		is_indirect |= at->pattern == ACCESS_INDIRECT;
		is_strided |= llabs(at->stride_bytes) > longest_element &&
			      bound_of_access(at) == BOUND_STRIDE;
	}
	const bool applies[OBSTACLES] = {
		[OBSTACLE_CHECKS] = diagnosis->has_checks,
		[OBSTACLE_CALL] = body->call,
		[OBSTACLE_RECURRENCE] = body->carried == CARRIES_RECURRENCE,
		[OBSTACLE_INDIRECT] = is_indirect,
		[OBSTACLE_STRIDE] = is_strided,
		[OBSTACLE_FEW_TRIPS] = body->trips && body->trips * MAX(body->source_trips, 1) <
							      FEWEST_VECTOR_TRIPS,
		[OBSTACLE_BRANCH] = body->has_branches,
		[OBSTACLE_ERRNO] = body->sets_errno,
		[OBSTACLE_SUM] = body->carried == CARRIES_SUM && !diagnosis->build.has_fast_math &&
				 (diagnosis->is_scalar || diagnosis->bound == BOUND_CHAIN),
		[OBSTACLE_FLAGS] = lacks_flags(diagnosis)};
	for (enum obstacle obstacle = 0; obstacle < OBSTACLES; obstacle++)
		if (applies[obstacle])
			return obstacle;
	return OBSTACLE_NONE;
}

// Numerical code, with hardly any vectors.
static bool is_scalar(const struct diagnosis *diagnosis)
{
	const double fewest_flops = 0.1, most_in_vectors = 0.1;
	const struct work *counted = &diagnosis->totals.work;
	struct sampled_work work = counted->of[WORK_INSTRUCTIONS]
					   ? sampled_work_of_mix(counted)
					   : sampled_work_unpack(diagnosis->row->sampled_work);
	return work.flops > 0 &&
	       (work.flops >= fewest_flops * work.instructions ||
		(diagnosis->body && diagnosis->body->call)) &&
	       work.vector_flops < most_in_vectors * work.flops;
}

struct diagnosis diagnosis_of(const struct profile *profile, const struct row *loop)
{
	struct diagnosis diagnosis = {loop, .build = build_of(profile, loop->key.function),
				      .trip_cycles = NAN};
	totals_add_row(&diagnosis.totals, profile, loop, false);
	static const struct array_access none;
	GArray *bodies = profile->tables[TABLE_BODIES], *accesses = profile->tables[TABLE_ACCESSES];
	int id = (int)count_leading(const struct body, bodies, item->loop < loop->key.loop);
	const struct body *body = diagnosis.body =
		id < (int)bodies->len && body_at(profile, id)->loop == loop->key.loop
			? body_at(profile, id)
			: NULL;
	diagnosis.is_scalar = is_scalar(&diagnosis);
	if (!body) {
		diagnosis.obstacle = lacks_flags(&diagnosis) ? OBSTACLE_FLAGS : OBSTACLE_NONE;
		return diagnosis;
	}
	int first = (int)count_leading(const struct array_access, accesses, item->body < id);
	diagnosis.access_count = MAX(
		(int)count_leading(const struct array_access, accesses, item->body <= id) - first,
		0);
	diagnosis.accesses = diagnosis.access_count ? array_access_at(profile, first) : &none;
	// Fortran reports a failed ALLOCATE as it does a bad index.
	diagnosis.has_checks = body->check && (diagnosis.build.check_flag || !body->call);
	if (has_one_way(body))
		diagnosis.trip_cycles = body->instructions / totals_ipc(&diagnosis.totals, profile);
	if (body->replays >= FEWEST_REPLAYS && !body->call)
		find_bound(&diagnosis);
	for (const struct array_access *at = diagnosis.accesses;
	     at < diagnosis.accesses + diagnosis.access_count; at++)
		if (at->is_falsely_shared) {
			diagnosis.bound = BOUND_SHARING;
			diagnosis.culprit = at;
		}
	diagnosis.obstacle = find_obstacle(&diagnosis);
	return diagnosis;
}
