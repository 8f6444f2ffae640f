#include "aggregate/import/timeline.h"

#include "aggregate/openmp/import.h"
#include "profile/timeline.h"

#include <math.h>

static int slot_context(struct thread_import *import, uint32_t slot)
{
	const struct placed_node *placed = &import->nodes[slot >> 2];
	enum raw_activity activity = slot & 3;
	if (activity == RAW_RAN)
		return slot ? import_sample_context(import, placed) : NONE;
	return import_activity_context(import, slot >> 2, activity);
}

// A thread that sleeps to the end takes no sample that would say so.
static int open_wait_context(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	const struct raw_construct *open = NULL;
	for (guint i = 0; i < raw->constructs->len; i++)
		if (raw_construct_at(raw, i)->is_open)
			open = raw_construct_at(raw, i);
	if (raw->threads != 1 || (!open && !raw->open_site && !raw->asleep_node))
		return NONE;
	return !raw->open_site && open && openmp_is_worker(raw) && open->kind == RAW_OMP_PARALLEL
		       ? openmp_context(import->places, NONE, RAW_OMP_IDLE, NONE)
		       : import->result.thread.last_context;
}

void import_timeline(struct thread_import *import)
{
	const GArray *slots = import->raw->timeline;
	g_autofree int *contexts = g_new(int, slots->len + 1);
	for (guint i = 0; i < slots->len; i++) {
		const uint32_t *slot = &g_array_index(slots, uint32_t, i);
		contexts[i] =
			i && slot[-1] == *slot ? contexts[i - 1] : slot_context(import, *slot);
	}
	double slot_ns =
		ldexp(import->process->raw->clock.ns_per_tick, (int)import->raw->timeline_shift);
	int last = slots->len && slot_ns >= 1 ? open_wait_context(import) : NONE;
	double rest = last == NONE ? 0 : (double)import->raw->wall_ns / slot_ns - slots->len;
	import->result.blobs.timeline =
		timeline_pack(contexts, slots->len, last, (uint32_t)CLAMP(rest, 0, INT_MAX));
	import->result.thread.slot_s = slot_ns / 1e9;
}
