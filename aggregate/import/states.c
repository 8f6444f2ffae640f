#include "aggregate/import/states.h"

#include "aggregate/import/region_pauses.h"
#include "aggregate/import/regions.h"
#include "profile/values.h"

static double placed_ns(const struct thread_import *import, guint index, enum raw_metric metric)
{
	const struct raw_node *node = raw_node_at(import->raw, index);
	return node->reason && node->which == metric ? (double)node->value : 0;
}

// Adds the cells of a metric whose places are known. They are estimates, so a region gets no more
// than its own timer has. Returns the ns that this leaves without a place.
static double add_placed(struct thread_import *import, GByteArray *values, enum raw_metric metric,
			 double scale)
{
	const struct raw_thread *raw = import->raw;
	int parts = profile_count(import->places->profile, TABLE_REGIONS) + 1;
	g_autofree struct raw_region_times *timers = regions_timers(import);
	g_autofree double *sums = g_new0(double, parts);
	for (guint i = 1; raw->regions->len && i < raw->nodes->len; i++)
		sums[import->nodes[i].region + 1] += scale * placed_ns(import, i, metric);
	double left = 0;
	for (guint i = 1; i < raw->nodes->len; i++) {
		double ns = scale * placed_ns(import, i, metric);
		if (ns <= 0)
			continue;
		int part = import->nodes[i].region + 1;
		double timer_ns = (double)timers[part].self_ns;
		double kept = timer_ns > 0 ? ns * MIN(timer_ns / sums[part], 1) : ns;
		values_add_time(values, import->nodes[i].context, kept);
		left += ns - kept;
	}
	return left;
}

// Without the thread's own times in each region, lost CPU time goes by the regions of the samples
// that noticed it.
static double *shares_of_regions(const struct thread_import *import, enum state state, int parts)
{
	double *shares = g_new0(double, parts), all = 0;
	for (guint i = 1; state == STATE_NO_CPU && i < import->raw->nodes->len; i++)
		if (raw_node_is_cell_of(raw_node_at(import->raw, i), RAW_NO_CPU_NS)) {
			shares[import->nodes[i].region + 1] +=
				(double)raw_node_at(import->raw, i)->value;
			all += (double)raw_node_at(import->raw, i)->value;
		}
	if (all == 0)
		shares[0] = all = 1;
	for (int part = 0; part < parts; part++)
		shares[part] /= all;
	return shares;
}

static void add_unplaced(struct thread_import *import, const struct region_pauses *by_region,
			 GByteArray *values, enum state state)
{
	int parts = profile_count(import->places->profile, TABLE_REGIONS) + 1;
	g_autofree double *shares = shares_of_regions(import, state, parts);
	for (int part = 0; part < parts; part++) {
		double ns = by_region ? by_region[part].ns[state]
				      : shares[part] * import->reconciled.unplaced[state];
		if (amount_from(ns))
			values_add_time(values, import_state_context(import, state, part - 1), ns);
	}
}

void import_states(struct thread_import *import)
{
	struct imported_thread *result = &import->result;
	import->reconciled.unplaced[STATE_KERNEL] +=
		add_placed(import, result->values, RAW_KERNEL_NS, import->reconciled.kernel_scale);
	import->reconciled.unplaced[STATE_BLOCKED] += add_placed(
		import, result->pauses, RAW_BLOCKED_NS, import->reconciled.blocked_scale);
	g_autofree struct region_pauses *by_region = region_pauses_of(import);
	add_unplaced(import, by_region, result->values, STATE_KERNEL);
	add_unplaced(import, by_region, result->values, STATE_UNSAMPLED);
	add_unplaced(import, by_region, result->pauses, STATE_NO_CPU);
	add_unplaced(import, by_region, result->pauses, STATE_BLOCKED);
}
