#include "aggregate/import/memory.h"

#include "profile/memory_values.h"
#include "profile/values.h"

enum {
	// Every report loads the readings of all ranks.
	READINGS_OF_JOB = 1 << 20,
	FEWEST_READINGS = 16
};

static void append(GByteArray *blob, struct memory_value value)
{
	if (value.context != NONE)
		blob_append(blob, &memory_value_format, &value, NULL);
}

void import_memory(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	GByteArray *blob = g_byte_array_new();
	for_each (const struct raw_allocations, site, raw->allocations)
		append(blob, (struct memory_value){import->nodes[site->node].context,
						   site->allocations, site->allocated,
						   site->at_peak, .live_bytes = site->live});
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i);
		int context = import->nodes[node->parent].context;
		uint64_t ns = amount_from(import->reconciled.kernel_scale * (double)node->value);
		if (raw_node_is_cell_of(node, RAW_GROWTH_KIB))
			append(blob, (struct memory_value){context, .growth_kib = node->value});
		else if (raw_node_is_cell_of(node, RAW_REFAULT_NS))
			append(blob, (struct memory_value){context, .refault_ns = ns});
		else if (raw_node_is_cell_of(node, RAW_KERNEL_NS) &&
			 !g_strcmp0(node->reason, RAW_PAGE_FAULT))
			append(blob, (struct memory_value){context, .fault_ns = ns});
	}
	import->result.blobs.memory = blob_finish(blob);
}

void memory_import_process(struct profile *profile, struct process *process,
			   const struct raw_process *raw)
{
	run_of(profile)->allocator = MAX(run_of(profile)->allocator, (int)raw->allocator);
	guint count = raw->resident->len,
	      most = MAX(READINGS_OF_JOB / MAX(raw->size, 1), FEWEST_READINGS);
	if (!count)
		return;
	GByteArray *blob = g_byte_array_new();
	struct resident_value previous = {0};
	guint step = (count + most - 1) / most;
	for (guint i = (count - 1) % step; i < count; i += step) {
		struct raw_resident reading = g_array_index(raw->resident, struct raw_resident, i);
		struct resident_value value = {(int64_t)(reading.ns / 1000000),
					       (int64_t)reading.kib};
		blob_append(blob, &resident_value_format, &value, &previous);
		previous = value;
	}
	process->resident = blob_finish(blob);
}
