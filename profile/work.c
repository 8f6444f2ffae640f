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

bool work_is_empty(const struct work *work)
{
	return !memcmp(work, &(struct work){0}, sizeof *work);
}

double work_vector_flops(const struct work *work)
{
	return (double)work->of[WORK_FLOPS_128] + (double)work->of[WORK_FLOPS_256] +
	       (double)work->of[WORK_FLOPS_512];
}

double work_flop_bits(const struct work *work)
{
	return 128 * (double)work->of[WORK_FLOPS_128] + 256 * (double)work->of[WORK_FLOPS_256] +
	       512 * (double)work->of[WORK_FLOPS_512];
}

GBytes *work_pack(const struct work *work)
{
	if (work_is_empty(work))
		return NULL;
	GByteArray *bytes = g_byte_array_new();
	blob_append(bytes, &work_format, work, NULL);
	return g_byte_array_free_to_bytes(bytes);
}

struct work work_unpack(GBytes *packed)
{
	struct cursor cursor = blob_begin(packed);
	struct work work = {0};
	blob_next(&cursor, &work_format, &work);
	return work;
}

struct work_list work_list_begin(GBytes *packed)
{
	return (struct work_list){.cursor = blob_begin(packed)};
}

bool work_list_next(struct work_list *list, struct work *work)
{
	if (!blob_next(&list->cursor, &work_list_format, &list->last))
		return false;
	*work = list->last.rest;
	work->of[WORK_EXECUTIONS] = list->last.executions;
	return true;
}

void work_list_append(struct work_list *list, int location, const struct work *work)
{
	struct work_entry entry = {location, work->of[WORK_EXECUTIONS], *work};
	entry.rest.of[WORK_EXECUTIONS] = 0;
	blob_append(list->bytes, &work_list_format, &entry, &list->last);
	list->last = entry;
}

struct sampled_work sampled_work_of_mix(const struct work *mix)
{
	double count = (double)MAX(mix->of[WORK_INSTRUCTIONS], 1);
	return (struct sampled_work){0,
				     1,
				     (double)mix->of[WORK_FLOPS] / count,
				     work_vector_flops(mix) / count,
				     work_flop_bits(mix) / count,
				     (double)mix->of[WORK_LOADED] / count,
				     (double)mix->of[WORK_STORED] / count};
}

struct sampled_work sampled_work_unpack(GBytes *packed)
{
	struct sampled_work work = {0};
	if (packed && g_bytes_get_size(packed) == sizeof work)
		memcpy(&work, g_bytes_get_data(packed, NULL), sizeof work);
	return work;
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
