#include "profile/blob.h"

#include "profile/construct_values.h"
#include "profile/memory_values.h"
#include "profile/mpi_values.h"
#include "profile/timeline.h"
#include "profile/trace_key.h"
#include "profile/tree_nodes.h"
#include "profile/values.h"
#include "profile/work.h"

// The formats are compiled in here so that checking and rewriting the two largest, values and
// timelines, can be unrolled for their fields. That halves the time.
#include "profile/blob_formats.def"
#define UNROLLED static inline __attribute__((always_inline))

enum {
	MOST_NUMBERS = 32, // in a record
	LONGEST_RECORD = MOST_NUMBERS * LONGEST_NUMBER
};

// Records are reached through these, whatever their own types.
typedef uint32_t any_int __attribute__((may_alias));
typedef uint64_t any_int64 __attribute__((may_alias));

static inline any_int64 *items_of(const struct blob_field *field, const void *record)
{
	return (any_int64 *)((char *)record + field->offset);
}

static inline uint64_t load(const struct blob_field *field, const void *record)
{
	const void *at = (const char *)record + field->offset;
	return field->size == sizeof(int) ? *(const any_int *)at : *(const any_int64 *)at;
}

static inline void store(const struct blob_field *field, void *record, uint64_t value)
{
	if (field->size == sizeof(int))
		*(any_int *)((char *)record + field->offset) = value;
	else
		*items_of(field, record) = value;
}

static inline bool has_field(unsigned kind, const struct blob_field *field)
{
	return !field->kinds || field->kinds >> kind % 32 & 1;
}

static inline bool is_array(const struct blob_field *field)
{
	return field->size > sizeof(uint64_t);
}

static uint8_t *write_array(uint8_t *at, const struct blob_field *field, const any_int64 *items)
{
	size_t count = field->size / sizeof *items;
	uint64_t mask = 0;
	for (size_t i = 0; i < count; i++)
		mask |= (uint64_t)(items[i] || field->coding != BLOB_SPARSE) << i;
	if (field->coding == BLOB_SPARSE)
		at = encode_number(at, mask);
	for (size_t i = 0; i < count; i++)
		if (mask >> i & 1)
			at = encode_number(at, items[i]);
	return at;
}

static inline uint64_t encode(const struct blob_field *field, uint64_t value, uint64_t last)
{
	if (field->coding == BLOB_STEP)
		return value < last ? 2 * (last - value) - 1 : 2 * (value - last);
	return field->coding == BLOB_PLUS_ONE ? (uint32_t)(value + 1) : value;
}

GBytes *blob_finish(GByteArray *array)
{
	GBytes *blob = g_bytes_new(array->data, array->len);
	g_byte_array_unref(array);
	return blob;
}

void blob_append(GByteArray *blob, const struct blob_format *format, const void *record,
		 const void *previous)
{
	uint8_t encoded[LONGEST_RECORD], *at = encoded;
	unsigned kind = load(format->fields, record);
	for (const struct blob_field *field = format->fields;
	     field < format->fields + format->field_count; field++) {
		if (!has_field(kind, field))
			continue;
		if (is_array(field))
			at = write_array(at, field, items_of(field, record));
		else
			at = encode_number(at, encode(field, load(field, record),
						      previous ? load(field, previous) : 0));
	}
	g_byte_array_append(blob, encoded, at - encoded);
}

static void read_array(struct cursor *cursor, const struct blob_field *field, any_int64 *items)
{
	size_t count = field->size / sizeof *items;
	bool is_sparse = field->coding == BLOB_SPARSE;
	uint64_t mask = is_sparse ? cursor_below(cursor, 1ULL << count) : UINT64_MAX;
	for (size_t i = 0; i < count; i++)
		items[i] = mask >> i & 1 ? cursor_number(cursor) & INT64_MAX : 0;
}

// The value that a stored number stands for. `last` is the field's value in the record before.
static inline uint64_t decode(const struct blob_field *field, uint64_t number, uint64_t last)
{
	if (field->coding == BLOB_STEP)
		return (last + (number & 1 ? ~(number / 2) : number / 2)) & INT64_MAX;
	return number - (field->coding == BLOB_PLUS_ONE);
}

bool blob_next(struct cursor *cursor, const struct blob_format *format, void *record)
{
	if (cursor->at == cursor->end)
		return false;
	unsigned kind = *cursor->at;
	for (const struct blob_field *field = format->fields;
	     field < format->fields + format->field_count; field++) {
		if (!has_field(kind, field))
			continue;
		if (is_array(field))
			read_array(cursor, field, items_of(field, record));
		else
			store(field, record,
			      decode(field, cursor_number(cursor), load(field, record)));
	}
	return true;
}

// The most records that the list at the cursor has.
static inline uint64_t take_count(struct cursor *cursor, const struct blob_format *format)
{
	return format->has_count ? cursor_below(cursor, cursor->end - cursor->at + 1) : UINT64_MAX;
}

static uint64_t limit_of(const struct profile *profile, const struct blob_field *field)
{
	if (field->is_id)
		return profile_count(profile, field->table);
	if (field->is_rank)
		return run_of(profile)->ranks;
	return field->limit ? field->limit : UINT64_MAX;
}

UNROLLED bool list_is_valid(const struct profile *profile, const struct blob_format *format,
			    struct cursor *list)
{
	uint64_t limits[MOST_NUMBERS], values[MOST_NUMBERS] = {0}, items[MOST_NUMBERS];
	for (int i = 0; i < format->field_count; i++)
		limits[i] = limit_of(profile, &format->fields[i]);
	uint64_t left = take_count(list, format);
	for (; left && list->at < list->end; left--) {
		unsigned kind = *list->at;
#pragma GCC unroll 4
		for (int i = 0; i < format->field_count; i++) {
			const struct blob_field *field = &format->fields[i];
			if (!has_field(kind, field))
				continue;
			if (is_array(field)) {
				read_array(list, field, items);
				continue;
			}
			values[i] = decode(field, cursor_number(list), values[i]);
			if (values[i] >= limits[i] &&
			    !(field->is_optional && values[i] == (uint64_t)NONE))
				return false;
		}
	}
	return !list->failed && !(format->has_count && left);
}

bool blob_is_valid(const struct profile *profile, const struct blob_format *format, GBytes *blob)
{
	struct cursor cursor = blob_begin(blob);
	if (format == &value_format)
		return list_is_valid(profile, &value_format, &cursor);
	if (format == &timeline_format)
		return list_is_valid(profile, &timeline_format, &cursor);
	while (format && list_is_valid(profile, format, &cursor))
		format = format->next_list;
	return !format;
}

struct rewriting {
	struct cursor in;
	GArray *const *new_ids;
	uint64_t last_read[MOST_NUMBERS], last_written[MOST_NUMBERS]; // by field
};

// Returns whether the record stays.
static inline bool renumber_id(const struct rewriting *rewriting, const struct blob_field *field,
			       uint64_t *id)
{
	if (*id == (uint64_t)NONE)
		return true;
	*id = g_array_index(rewriting->new_ids[field->table], int, *id);
	return *id != (uint64_t)NONE;
}

// Returns where the copy ends, which is at `start` for a record that is dropped.
UNROLLED uint8_t *rewrite_record(struct rewriting *rewriting, const struct blob_format *format,
				 uint8_t *start)
{
	uint8_t *at = start;
	unsigned kind = *rewriting->in.at;
	bool stays = true;
#pragma GCC unroll 4
	for (int i = 0; i < format->field_count; i++) {
		const struct blob_field *field = &format->fields[i];
		if (!has_field(kind, field))
			continue;
		if (is_array(field)) {
			uint64_t items[MOST_NUMBERS];
			read_array(&rewriting->in, field, items);
			at = write_array(at, field, items);
		} else if (!field->is_id && field->coding != BLOB_STEP) {
			at = encode_number(at, cursor_number(&rewriting->in));
		} else {
			uint64_t value = rewriting->last_read[i] = decode(
				field, cursor_number(&rewriting->in), rewriting->last_read[i]);
			if (field->is_id)
				stays &= renumber_id(rewriting, field, &value);
			at = encode_number(at, encode(field, value, rewriting->last_written[i]));
			if (stays)
				rewriting->last_written[i] = value;
		}
	}
	return stays ? at : start;
}

static GByteArray *rewrite(struct rewriting rewriting, const struct blob_format *format)
{
	struct cursor *in = &rewriting.in;
	GByteArray *result = g_byte_array_sized_new(in->end - in->at);
	uint8_t pending[16 * LONGEST_RECORD], *end = pending;
	for (; format && in->at < in->end; format = format->next_list) {
		uint64_t left = take_count(in, format);
		if (format->has_count)
			end = encode_number(end, left);
		for (; left && in->at < in->end; left--) {
			if (format == &value_format)
				end = rewrite_record(&rewriting, &value_format, end);
			else if (format == &timeline_format)
				end = rewrite_record(&rewriting, &timeline_format, end);
			else
				end = rewrite_record(&rewriting, format, end);
			if (end > pending + sizeof pending / 2) {
				g_byte_array_append(result, pending, end - pending);
				end = pending;
			}
		}
	}
	return g_byte_array_append(result, pending, end - pending);
}

GByteArray *blob_renumber(const struct blob_format *format, struct cursor blob,
			  GArray *const new_ids[TABLES])
{
	return rewrite((struct rewriting){blob, .new_ids = new_ids}, format);
}
