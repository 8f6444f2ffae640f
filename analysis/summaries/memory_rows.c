#include "analysis/summaries/memory_rows.h"

#include "base/interner.h"
#include "profile/memory_values.h"

static struct memory_row *row_for(struct profile *profile, struct interner *ids, int context)
{
	int users = context_in_user_code(profile, context);
	if (users == NONE)
		return NULL;
	const struct frame *frame = context_frame(profile, users);
	int *id = INTERNED(ids, frame->function, frame->file, frame->line);
	if (*id == NONE)
		*id = profile_add(profile, TABLE_MEMORY,
				  &(struct memory_row){frame->function, frame->file, frame->line,
						       .context = context});
	return memory_row_at(profile, *id);
}

void memory_summarize(struct profile *profile, const GArray *threads)
{
	g_auto(Interner) ids = {0};
	profile_clear(profile, TABLE_MEMORY);
	for_each (const int, thread, threads) {
		struct cursor cursor = blob_begin(thread_values_at(profile, *thread)->memory);
		for (struct memory_value value; blob_next(&cursor, &memory_value_format, &value);) {
			struct memory_row *row = row_for(profile, &ids, value.context);
			if (!row)
				continue;
			double growth_bytes = 1024 * (double)value.growth_kib;
			// It has more than all before it together.
			if ((double)value.peak_bytes + growth_bytes >
			    row->peak_bytes + row->growth_bytes)
				row->context = value.context;
			row->allocations += (double)value.allocations / RAW_WHOLE_ALLOCATION;
			row->allocated_bytes += (double)value.allocated_bytes;
			row->peak_bytes += (double)value.peak_bytes;
			row->live_bytes += (double)value.live_bytes;
			row->growth_bytes += growth_bytes;
			row->refault_s += (double)value.refault_ns / 1e9;
			row->fault_s += (double)value.fault_ns / 1e9;
		}
	}
}
