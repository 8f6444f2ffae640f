#include "aggregate/import/states.h"

#include "aggregate/import/region_pauses.h"
#include "profile/values.h"

#include <math.h>

static bool is_cell_of(const struct raw_node *node, int metric)
{
	return node->kind == RAW_CELL && (int)node->which == metric;
}

// Places as much of a state's time as the cells of `near_metric` can tell about, and the rest
// nowhere. Where its time in each region is known, that is done region by region.
static void add_state(struct thread_import *import, const struct region_pauses *by_region,
		      GByteArray *values, enum state state, int near_metric)
{
	const struct raw_thread *raw = import->raw;
	double ns = import->reconciled.outside[state];
	if (ns <= 0)
		return;
	int parts = by_region ? profile_count(import->places->profile, TABLE_REGIONS) + 1 : 1;
	g_autofree double *noticed = g_new0(double, parts), *scales = g_new0(double, parts);
	for (guint i = 1; i < raw->nodes->len; i++)
		if (is_cell_of(raw_node_at(raw, i), near_metric))
			noticed[by_region ? import->nodes[i].region + 1 : 0] +=
				(double)raw_node_at(raw, i)->value;
	// Losing the CPU happens to any code, so it is placed by region alone.
	bool has_place = state != STATE_NO_CPU;
	for (int part = 0; part < parts; part++) {
		double own_ns = by_region ? by_region[part].ns[state] : ns;
		double placed =
			has_place || noticed[part] == 0 ? fmin(noticed[part], own_ns) : own_ns;
		scales[part] = placed > 0 ? placed / noticed[part] : 0;
		if (amount_from(own_ns - placed))
			values_add_time(values, import_state_context(import, NONE, state, part - 1),
					own_ns - placed);
	}
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct placed_node *near = &import->nodes[i];
		double scale = scales[by_region ? near->region + 1 : 0];
		if (!is_cell_of(raw_node_at(raw, i), near_metric) || scale <= 0)
			continue;
		int parent = has_place ? import_code_context(import, near) : NONE;
		values_add_time(values, import_state_context(import, parent, state, near->region),
				scale * (double)raw_node_at(raw, i)->value);
	}
}

void import_states(struct thread_import *import)
{
	g_autofree struct region_pauses *by_region = region_pauses_of(import);
	add_state(import, by_region, import->result.values, STATE_KERNEL, RAW_NEAR_KERNEL_NS);
	add_state(import, by_region, import->result.values, STATE_UNSAMPLED, NONE);
	add_state(import, by_region, import->result.pauses, STATE_NO_CPU, RAW_NEAR_NO_CPU_NS);
	add_state(import, by_region, import->result.pauses, STATE_BLOCKED, RAW_NEAR_OFF_CPU_NS);
}
