#include "profile/trace_key.h"

#include "profile/values.h"

void trace_key_init(struct trace_key *key)
{
	*key = (struct trace_key){g_array_new(FALSE, FALSE, sizeof(int)),
				  g_array_new(FALSE, FALSE, sizeof(struct trace_construct)),
				  g_array_new(FALSE, FALSE, sizeof(struct raw_open_span))};
}

void trace_key_deinit(struct trace_key *key)
{
	g_array_unref(key->sites);
	g_array_unref(key->constructs);
	g_array_unref(key->open);
}

GBytes *trace_key_pack(const struct trace_key *key)
{
	GByteArray *packed = g_byte_array_new();
	append_number(packed, key->sites->len);
	for (guint i = 0; i < key->sites->len; i++)
		append_number(packed, g_array_index(key->sites, int, i) + 1);
	append_number(packed, key->constructs->len);
	for (guint i = 0; i < key->constructs->len; i++) {
		const struct trace_construct *construct =
			&g_array_index(key->constructs, struct trace_construct, i);
		append_number(packed, construct->kind);
		append_number(packed, construct->location + 1);
	}
	append_number(packed, key->open->len);
	for (guint i = 0; i < key->open->len; i++) {
		const struct raw_open_span *span =
			&g_array_index(key->open, struct raw_open_span, i);
		append_number(packed, span->kind);
		append_number(packed, span->index);
		append_number(packed, span->start);
		append_number(packed, span->end);
	}
	return g_byte_array_free_to_bytes(packed);
}

static uint64_t take_length(struct cursor *cursor)
{
	return cursor_below(cursor, cursor->end - cursor->at + 1);
}

bool trace_key_unpack(struct trace_key *key, const struct profile *profile, GBytes *packed)
{
	struct cursor cursor = values_begin(packed);
	for (uint64_t left = take_length(&cursor); left--;) {
		int context =
			(int)cursor_below(&cursor, profile_count(profile, TABLE_CONTEXTS) + 1ULL) -
			1;
		cursor.failed |= context == NONE;
		g_array_append_val(key->sites, context);
	}
	for (uint64_t left = take_length(&cursor); left--;) {
		struct trace_construct construct = {
			.kind = (int)cursor_below(&cursor, RAW_OMP_IDLE + 1)};
		construct.location =
			(int)cursor_below(&cursor, profile_count(profile, TABLE_LOCATIONS) + 1ULL) -
			1;
		g_array_append_val(key->constructs, construct);
	}
	for (uint64_t left = take_length(&cursor); left--;) {
		struct raw_open_span span = {.kind = cursor_below(&cursor, TRACE_KINDS)};
		span.index = cursor_below(&cursor, 1ULL << 32);
		span.start = cursor_below(&cursor, 1ULL << 62);
		span.end = cursor_below(&cursor, 1ULL << 62);
		g_array_append_val(key->open, span);
	}
	return !cursor.failed;
}
