#include "profile/work.h"

#include <string.h>

void work_add(struct work *sum, const struct work *work)
{
	int64_t most = MAX(sum->of[WORK_EXECUTIONS], work->of[WORK_EXECUTIONS]);
	work_add_times(sum, work, 1);
	sum->of[WORK_EXECUTIONS] = most;
}

void work_add_times(struct work *sum, const struct work *work, int64_t times)
{
	for (int kind = 0; kind < WORK_KINDS; kind++)
		sum->of[kind] = amount_sum(sum->of[kind], work->of[kind], times);
}

static uint64_t mask_of(const struct work *work)
{
	uint64_t mask = 0;
	for (int kind = 0; kind < WORK_KINDS; kind++)
		mask |= (uint64_t)(work->of[kind] != 0) << kind;
	return mask;
}

bool work_is_empty(const struct work *work)
{
	return !mask_of(work);
}

double work_vector_flops(const struct work *work)
{
	return (double)work->of[WORK_FLOPS_128] + (double)work->of[WORK_FLOPS_256] +
	       (double)work->of[WORK_FLOPS_512];
}

static void append_work(GByteArray *bytes, const struct work *work)
{
	append_number(bytes, mask_of(work));
	for (int kind = 0; kind < WORK_KINDS; kind++)
		if (work->of[kind])
			append_number(bytes, work->of[kind]);
}

static struct work read_work(struct cursor *cursor)
{
	struct work work = {0};
	uint64_t mask = cursor_number(cursor);
	for (int kind = 0; kind < WORK_KINDS && mask >> kind; kind++)
		work.of[kind] = mask >> kind & 1 ? (int64_t)(cursor_number(cursor) & INT64_MAX) : 0;
	cursor->failed |= mask >> WORK_KINDS != 0;
	return work;
}

static struct cursor cursor_of(GBytes *packed)
{
	return packed ? cursor_over(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed))
		      : (struct cursor){0};
}

GBytes *work_pack(const struct work *work)
{
	if (work_is_empty(work))
		return NULL;
	GByteArray *bytes = g_byte_array_new();
	append_work(bytes, work);
	return g_byte_array_free_to_bytes(bytes);
}

struct work work_unpack(GBytes *packed)
{
	struct cursor cursor = cursor_of(packed);
	return read_work(&cursor);
}

// Neighbours mostly differ little, and in either direction: the sign goes in the lowest bit.
static void append_step(GByteArray *bytes, int64_t *last, int64_t next)
{
	append_number(bytes, next < *last ? 2 * (uint64_t)(*last - next) - 1
					  : 2 * (uint64_t)(next - *last));
	*last = next;
}

static void read_step(struct cursor *cursor, int64_t *last)
{
	uint64_t step = cursor_number(cursor);
	*last = (int64_t)(((uint64_t)*last + (step & 1 ? ~(step / 2) : step / 2)) & INT64_MAX);
}

struct work_list work_list_begin(GBytes *packed)
{
	return (struct work_list){.cursor = cursor_of(packed)};
}

bool work_list_next(struct work_list *list, struct work *work)
{
	if (list->cursor.at == list->cursor.end)
		return false;
	read_step(&list->cursor, &list->location);
	read_step(&list->cursor, &list->executions);
	*work = read_work(&list->cursor);
	work->of[WORK_EXECUTIONS] = list->executions;
	return true;
}

void work_list_append(struct work_list *list, int location, const struct work *work)
{
	struct work rest = *work;
	rest.of[WORK_EXECUTIONS] = 0;
	append_step(list->bytes, &list->location, location);
	append_step(list->bytes, &list->executions, work->of[WORK_EXECUTIONS]);
	append_work(list->bytes, &rest);
}

void rate_inputs_add(struct rate_inputs *sum, const struct rate_inputs *rate_inputs, double times)
{
	sum->work_s += times * rate_inputs->work_s;
	sum->sure_s += times * rate_inputs->sure_s;
	sum->seconds += times * rate_inputs->seconds;
	sum->samples += times * rate_inputs->samples;
	sum->cycles += times * rate_inputs->cycles;
	sum->instructions += times * rate_inputs->instructions;
	sum->flops += times * rate_inputs->flops;
	sum->vector_flops += times * rate_inputs->vector_flops;
}

GBytes *rate_inputs_pack(const struct rate_inputs *rate_inputs)
{
	return rate_inputs->work_s > 0 ? g_bytes_new(rate_inputs, sizeof *rate_inputs) : NULL;
}

struct rate_inputs rate_inputs_unpack(GBytes *packed)
{
	struct rate_inputs rate_inputs = {0};
	if (packed && g_bytes_get_size(packed) == sizeof rate_inputs)
		memcpy(&rate_inputs, g_bytes_get_data(packed, NULL), sizeof rate_inputs);
	return rate_inputs;
}
