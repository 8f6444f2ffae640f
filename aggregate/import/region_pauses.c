// Two things are known: what samples and calls leave of each region's own timer, and each kind of
// pause in the whole thread. Iterative proportional fitting meets both, starting from the time off
// the CPU that the thread measured at its marks.
#include "aggregate/import/region_pauses.h"

#include "aggregate/import/regions.h"
#include "aggregate/openmp/import.h"
#include "profile/values.h"

#include <math.h>

enum {
	FITTING_ROUNDS = 50
};

struct clocks {
	double unexplained_ns, off_cpu_ns, blocked_ns;
};

static struct clocks *read_clocks(const struct thread_import *import)
{
	const struct profile *profile = import->places->profile;
	const struct raw_thread *raw = import->raw;
	int count = profile_count(profile, TABLE_REGIONS) + 1;
	g_autofree struct raw_region_times *timers = regions_timers(import);
	struct clocks *clocks = g_new0(struct clocks, count);
	struct clocks *outside = clocks;
	outside->unexplained_ns = (double)raw->wall_ns;
	outside->off_cpu_ns = (double)raw->wall_ns - (double)raw->cpu_ns;
	outside->blocked_ns = outside->off_cpu_ns - (double)raw->no_cpu_ns;
	for (int i = 1; i < count; i++) {
		struct clocks *own = &clocks[i];
		*own = (struct clocks){(double)timers[i].self_ns, (double)timers[i].off_cpu_ns,
				       (double)timers[i].blocked_ns};
		outside->unexplained_ns -= own->unexplained_ns;
		outside->off_cpu_ns -= own->off_cpu_ns;
		outside->blocked_ns -= own->blocked_ns;
	}
	const GByteArray *lists[] = {import->result.values, import->result.pauses};
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		struct cursor cursor = cursor_over(lists[i]->data, lists[i]->len);
		for (struct value value; values_next(&cursor, &value);) {
			struct clocks *own =
				&clocks[context_at(profile, (int)value.context)->region + 1];
			if (value.metric == METRIC_TIME)
				own->unexplained_ns -= (double)value.amount;
			if (lists[i] == import->result.pauses) {
				own->off_cpu_ns -= (double)value.amount;
				own->blocked_ns -= (double)value.amount;
			}
		}
	}
	return clocks;
}

static struct region_pauses first_guess(struct clocks clocks)
{
	// Fitting multiplies, so no state may start at 0.
	const double least_share = 1e-3;
	double least_ns = least_share * clocks.unexplained_ns;
	double off_cpu_ns = CLAMP(clocks.off_cpu_ns, 0, clocks.unexplained_ns);
	double blocked_ns = CLAMP(clocks.blocked_ns, 0, off_cpu_ns);
	double on_cpu_ns = clocks.unexplained_ns - off_cpu_ns;
	return (struct region_pauses){{[STATE_KERNEL] = on_cpu_ns + least_ns,
				       [STATE_UNSAMPLED] = on_cpu_ns + least_ns,
				       [STATE_NO_CPU] = off_cpu_ns - blocked_ns + least_ns,
				       [STATE_BLOCKED] = blocked_ns + least_ns}};
}

static void fit_region(struct region_pauses *pauses, double wanted_ns)
{
	double sum_ns = 0;
	for (enum state state = 0; state < STATES; state++)
		sum_ns += pauses->ns[state];
	for (enum state state = 0; state < STATES && sum_ns > 0; state++)
		pauses->ns[state] *= wanted_ns / sum_ns;
}

static void fit_state(struct region_pauses *pauses, int count, enum state state, double wanted_ns)
{
	double sum_ns = 0;
	for (int i = 0; i < count; i++)
		sum_ns += pauses[i].ns[state];
	for (int i = 0; i < count && sum_ns > 0; i++)
		pauses[i].ns[state] *= wanted_ns / sum_ns;
}

struct region_pauses *region_pauses_of(const struct thread_import *import)
{
	// A worker's idle time has no region yet, and would pass for a pause.
	if (!import->raw->regions->len || openmp_is_worker(import->raw))
		return NULL;
	int count = profile_count(import->places->profile, TABLE_REGIONS) + 1;
	g_autofree struct clocks *clocks = read_clocks(import);
	struct region_pauses *pauses = g_new(struct region_pauses, count);
	for (int i = 0; i < count; i++) {
		// What no region has room for is outside.
		clocks[i].unexplained_ns = fmax(clocks[i].unexplained_ns, i == 0);
		pauses[i] = first_guess(clocks[i]);
	}
	for (int round = 0; round < FITTING_ROUNDS; round++) {
		for (int i = 0; i < count; i++)
			fit_region(&pauses[i], clocks[i].unexplained_ns);
		for (enum state state = 0; state < STATES; state++)
			fit_state(pauses, count, state, import->reconciled.unplaced[state]);
	}
	return pauses;
}
