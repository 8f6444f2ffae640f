#include "aggregate/loops/strides.h"

#include <stdlib.h>

// A plain load or store of a vector does not say what is in it, but the instructions that use or
// make that vector do. 0 if none does.
static int element_of(const struct code_trip *trip, const struct stream *stream)
{
	const struct operation *own = &stream->instruction->operation;
	int element = stream->is_store ? own->written_element : own->read_element;
	uint64_t registers = (stream->is_store ? own->reads : own->writes) & OPERATION_VECTORS;
	const struct code_step *steps = (const struct code_step *)trip->steps->data;
	ptrdiff_t count = trip->steps->len, at = stream->instruction - steps;
	for (ptrdiff_t i = 1; !element && at >= 0 && at < count && i < count; i++) {
		const struct operation *next =
			&steps[(at + (stream->is_store ? count - i : i)) % count].operation;
		uint64_t from = stream->is_store ? next->writes : next->reads,
			 to = stream->is_store ? next->reads : next->writes;
		bool is_linked = from & registers;
		if (is_linked)
			element = stream->is_store ? next->written_element : next->read_element;
		registers = (registers & ~next->writes) | (is_linked ? to & OPERATION_VECTORS : 0);
	}
	return element ? MIN(element, stream->bytes) : stream->bytes <= 8 ? stream->bytes : 0;
}

// Bytes within one step.
struct run_of_bytes {
	int64_t start, end;
};

DEFINE_ORDER(by_start, struct run_of_bytes, item->start)

// What the group touches, as separate runs in order. The last may reach into the next step.
static GArray *touched_by(const struct loop_streams *loop, const struct stream *group)
{
	int64_t step = llabs(group->step);
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run_of_bytes));
	for_each (const struct stream, stream, loop->streams) {
		int64_t start = (int64_t)(stream->address % step);
		if (stream->group == group)
			g_array_append_vals(
				runs, &(struct run_of_bytes){start, start + stream->bytes}, 1);
	}
	g_array_sort(runs, by_start);
	struct run_of_bytes *all = (struct run_of_bytes *)runs->data, *last = all;
	for (guint i = 1; i < runs->len; i++)
		if (all[i].start <= last->end)
			last->end = MAX(last->end, all[i].end);
		else
			*++last = all[i];
	g_array_set_size(runs, last - all + 1);
	while (runs->len > 1 && last->end >= all->start + step) {
		last->end = MAX(last->end, all->end + step);
		g_array_remove_index(runs, 0);
		last--;
	}
	return runs;
}

// How often a pattern repeats within the step.
static int repeats_of(const GArray *runs, int64_t step)
{
	const struct run_of_bytes *all = (const struct run_of_bytes *)runs->data;
	for (guint times = runs->len; times > 1; times--) {
		guint period = runs->len / times, i = period;
		while (i < runs->len && all[i].start == all[i - period].start + step / times &&
		       all[i].end == all[i - period].end + step / times)
			i++;
		if (runs->len % times == 0 && step % times == 0 && i == runs->len)
			return (int)times;
	}
	return 1;
}

static bool is_touched(const GArray *runs, int64_t step, int64_t offset)
{
	for_each (const struct run_of_bytes, run, runs)
		if ((offset - run->start + step) % step < run->end - run->start)
			return true;
	return false;
}

// A vector load may take more than is needed. Returns the most elements at equal distances in it.
static int most_picked(const GArray *runs, int64_t step, int64_t element)
{
	const int most = 64;
	const struct run_of_bytes *first = (const struct run_of_bytes *)runs->data;
	for (int times = most; times > 1; times--)
		for (int64_t start = first->start;
		     step % (times * element) == 0 && start < first->end; start += element) {
			int found = 0;
			while (found < times &&
			       is_touched(runs, step, start + found * (step / times)))
				found++;
			if (found == times)
				return times;
		}
	return 1;
}

static int common_divisor(int a, int b)
{
	return b ? common_divisor(b, a % b) : a;
}

// The most trips of the source that the group allows for; 0 for any number.
static int examine_group(const struct loop_streams *loop, struct stream *group)
{
	int64_t step = llabs(group->step), used = 0;
	g_autoptr(GArray) runs = touched_by(loop, group);
	for_each (const struct run_of_bytes, run, runs) {
		used += run->end - run->start;
		group->access.moved_bytes += (double)(run->end - run->start + CACHE_LINE -
						      MIN(group->bytes, run->end - run->start));
	}
	group->access.used_bytes = (double)MIN(used, step);
	group->access.moved_bytes = MIN(group->access.moved_bytes, (double)step);
	int element = 0;
	bool may_take_more = false;
	for_each (const struct stream, stream, loop->streams)
		if (stream->group == group) {
			int own = element_of(loop->trip, stream);
			element = common_divisor(element, own);
			may_take_more |= !stream->is_store && stream->bytes > own;
		}
	if (used < step && may_take_more && group->element <= (uint64_t)element)
		return element ? most_picked(runs, step, element) : 0;
	if (used < step)
		return repeats_of(runs, step);
	// The code cannot tell a complex number or a structure from its parts.
	if (group->element > (uint64_t)element && step % group->element == 0)
		element = (int)group->element;
	return element && step % element == 0 ? (int)(step / element) : 0;
}

// Each trip of the source stores on each of its lines, so `x[i] = ...` above `y[i] = ...` are not
// two trips, even where x and y lie side by side.
static int trips_by_lines(const struct loop_streams *loop, const struct stream *store)
{
	int64_t bytes = 0;
	for_each (const struct stream, stream, loop->streams)
		if ((stream_moves(store) ? stream->group == store->group
					 : stream->pattern != RAW_STRIDED) &&
		    stream->is_store && stream->access.line == store->access.line)
			bytes += MAX(stream->bytes,
				     stream->instruction->operation.stored); // of a scatter
	int element = element_of(loop->trip, store);
	return element ? (int)(bytes / element) : 0;
}

int strides_find(const struct loop_streams *loop)
{
	int trips = 0;
	for_each (struct stream, stream, loop->streams) {
		// One that was not seen beside the others may be only a part of its group.
		int allowed = stream_moves(stream) && stream->group == stream
				      ? examine_group(loop, stream)
				      : 0;
		if (stream->address)
			trips = common_divisor(trips, allowed);
		bool is_scatter = stream->instruction->operation.stored > stream->bytes &&
				  stream->pattern != RAW_STRIDED;
		if (stream->is_store && (is_scatter || (stream_moves(stream) && stream->address)))
			trips = common_divisor(trips, trips_by_lines(loop, stream));
	}
	for_each (struct stream, stream, loop->streams) {
		struct array_access *access = &stream->access;
		bool is_contiguous =
			stream->group->access.used_bytes == (double)llabs(stream->step);
		bool is_known = !stream->step || (trips && stream->step % trips == 0);
		access->pattern = stream->pattern == RAW_INDIRECT    ? ACCESS_INDIRECT
				  : stream->pattern == RAW_IRREGULAR ? ACCESS_IRREGULAR
				  : stream->pattern != RAW_STRIDED   ? ACCESS_UNKNOWN
				  : is_known                         ? ACCESS_STRIDED
				  : is_contiguous                    ? ACCESS_CONTIGUOUS
								     : ACCESS_UNKNOWN;
		access->stride_bytes = is_known ? stream->step / MAX(trips, 1) : 0;
	}
	return trips;
}
