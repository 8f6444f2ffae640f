// Two things are known: what samples and calls leave of each region's own timer, and each kind of
// pause in the whole thread. Iterative proportional fitting meets both, starting from the time off
// the CPU that the thread measured at its marks.
#include "aggregate/import/region_pauses.h"

#include "aggregate/openmp/import.h"
#include "profile/values.h"

#include <math.h>

enum {
	FITTING_ROUNDS = 50
};

struct clocks {
	double unexplained_ns, off_cpu_ns, blocked_ns;
};

static struct clocks *read_clocks(const struct profile *profile,
				  const struct imported_process *process,
				  const struct raw_thread *raw, const GByteArray *values)
{
	struct clocks *clocks = g_new0(struct clocks, profile_count(profile, TABLE_REGIONS) + 1);
	struct clocks *outside = clocks;
	outside->unexplained_ns = (double)raw->wall_ns;
	outside->off_cpu_ns = (double)raw->wall_ns - (double)raw->cpu_ns;
	outside->blocked_ns = outside->off_cpu_ns - (double)raw->no_cpu_ns;
	for (guint number = 1; number < raw->regions->len && number <= process->raw->regions->len;
	     number++) {
		const struct raw_region_times *times =
			&g_array_index(raw->regions, struct raw_region_times, number);
		struct clocks *own = &clocks[process->regions[number] + 1];
		*own = (struct clocks){(double)times->self_ns, (double)times->off_cpu_ns,
				       (double)times->blocked_ns};
		outside->unexplained_ns -= own->unexplained_ns;
		outside->off_cpu_ns -= own->off_cpu_ns;
		outside->blocked_ns -= own->blocked_ns;
	}
	struct cursor cursor = cursor_over(values->data, values->len);
	for (struct value value; values_next(&cursor, &value);)
		if (value.metric == METRIC_TIME)
			clocks[context_at(profile, (int)value.context)->region + 1]
				.unexplained_ns -= (double)value.amount;
	return clocks;
}

static struct region_pauses first_guess(struct clocks clocks)
{
	// Fitting multiplies, so no kind may start at 0.
	const double least_share = 1e-3;
	double least_ns = least_share * clocks.unexplained_ns;
	double off_cpu_ns = CLAMP(clocks.off_cpu_ns, 0, clocks.unexplained_ns);
	double blocked_ns = CLAMP(clocks.blocked_ns, 0, off_cpu_ns);
	double on_cpu_ns = clocks.unexplained_ns - off_cpu_ns;
	return (struct region_pauses){{[PAUSE_KERNEL] = on_cpu_ns + least_ns,
				       [PAUSE_UNSAMPLED] = on_cpu_ns + least_ns,
				       [PAUSE_WAITING] = off_cpu_ns - blocked_ns + least_ns,
				       [PAUSE_BLOCKED] = blocked_ns + least_ns}};
}

static void fit_region(struct region_pauses *pauses, double wanted_ns)
{
	double sum_ns = 0;
	for (enum pause kind = 0; kind < PAUSES; kind++)
		sum_ns += pauses->ns[kind];
	for (enum pause kind = 0; kind < PAUSES && sum_ns > 0; kind++)
		pauses->ns[kind] *= wanted_ns / sum_ns;
}

static void fit_kind(struct region_pauses *pauses, int count, enum pause kind, double wanted_ns)
{
	double sum_ns = 0;
	for (int i = 0; i < count; i++)
		sum_ns += pauses[i].ns[kind];
	for (int i = 0; i < count && sum_ns > 0; i++)
		pauses[i].ns[kind] *= wanted_ns / sum_ns;
}

struct region_pauses *region_pauses_of(const struct profile *profile,
				       const struct imported_process *process,
				       const struct raw_thread *raw,
				       const struct reconciled_times *reconciled,
				       const GByteArray *values)
{
	// A worker's idle time has no region yet, and would pass for a pause.
	if (!raw->regions->len || openmp_is_worker(raw))
		return NULL;
	const double totals_ns[PAUSES] = {[PAUSE_KERNEL] = reconciled->outside_kernel,
					  [PAUSE_UNSAMPLED] = reconciled->unsampled,
					  [PAUSE_WAITING] = reconciled->outside_waiting,
					  [PAUSE_BLOCKED] = reconciled->outside_blocked};
	int count = profile_count(profile, TABLE_REGIONS) + 1;
	g_autofree struct clocks *clocks = read_clocks(profile, process, raw, values);
	struct region_pauses *pauses = g_new(struct region_pauses, count);
	for (int i = 0; i < count; i++) {
		// What no region has room for is outside.
		clocks[i].unexplained_ns = fmax(clocks[i].unexplained_ns, i == 0);
		pauses[i] = first_guess(clocks[i]);
	}
	for (int round = 0; round < FITTING_ROUNDS; round++) {
		for (int i = 0; i < count; i++)
			fit_region(&pauses[i], clocks[i].unexplained_ns);
		for (enum pause kind = 0; kind < PAUSES; kind++)
			fit_kind(pauses, count, kind, totals_ns[kind]);
	}
	return pauses;
}
