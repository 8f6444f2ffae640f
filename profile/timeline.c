#include "profile/timeline.h"

#include "profile/values.h"

struct timeline_reader timeline_begin(const struct profile *profile, int thread)
{
	return (struct timeline_reader){values_begin(thread_values_at(profile, thread)->timeline),
					thread_at(profile, thread)->start_s,
					thread_at(profile, thread)->slot_s};
}

bool timeline_next(struct timeline_reader *reader, struct stretch_of_time *stretch)
{
	if (reader->cursor.at == reader->cursor.end)
		return false;
	stretch->context = (int)cursor_number(&reader->cursor) - 1;
	stretch->start_s = reader->now_s;
	stretch->end_s = reader->now_s += reader->slot_s * (double)cursor_number(&reader->cursor);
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
		append_number(packed, contexts[first] + 1);
		append_number(packed, end - first);
	}
	if (more) {
		append_number(packed, last + 1);
		append_number(packed, more);
	}
	return g_byte_array_free_to_bytes(packed);
}

GBytes *timeline_renumber(struct cursor packed, const int *contexts)
{
	if (packed.at == packed.end)
		return NULL;
	// No number grows to more than five bytes.
	g_autofree uint8_t *bytes = g_malloc(5 * (packed.end - packed.at));
	uint8_t *end = bytes;
	while (packed.at != packed.end) {
		uint64_t context = cursor_number(&packed);
		end = encode_number(end, context ? contexts[context - 1] + 1 : 0);
		end = encode_number(end, cursor_number(&packed));
	}
	return g_bytes_new(bytes, end - bytes);
}

bool timeline_is_valid(const struct profile *profile, GBytes *packed)
{
	struct cursor cursor = values_begin(packed);
	for (uint64_t slots = 0; cursor.at != cursor.end;) {
		uint64_t context = cursor_number(&cursor), count = cursor_number(&cursor);
		if (context > (uint64_t)profile_count(profile, TABLE_CONTEXTS) ||
		    count > UINT32_MAX - slots)
			return false;
		slots += count;
	}
	return !cursor.failed;
}
