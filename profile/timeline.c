#include "profile/timeline.h"

struct timeline_reader timeline_begin(const struct profile *profile, int thread)
{
	return (struct timeline_reader){blob_begin(thread_values_at(profile, thread)->timeline),
					thread_at(profile, thread)->start_s,
					thread_at(profile, thread)->slot_s};
}

bool timeline_next(struct timeline_reader *reader, struct stretch_of_time *stretch)
{
	struct timeline_run run = {0};
	if (!blob_next(&reader->cursor, &timeline_format, &run))
		return false;
	*stretch = (struct stretch_of_time){
		reader->now_s, reader->now_s + reader->slot_s * run.slots, run.context};
	reader->now_s = stretch->end_s;
	return true;
}

GBytes *timeline_pack(const int *contexts, size_t count, int last, uint32_t more)
{
	if (!count)
		return NULL;
	GByteArray *packed = g_byte_array_new();
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && contexts[end] == contexts[first];)
			end++;
		blob_append(packed, &timeline_format,
			    &(struct timeline_run){contexts[first], end - first}, NULL);
	}
	if (more)
		blob_append(packed, &timeline_format, &(struct timeline_run){last, more}, NULL);
	return blob_finish(packed);
}
