#include "profile/trace_key.h"

void trace_key_init(struct trace_key *key)
{
	*key = (struct trace_key){g_array_new(FALSE, TRUE, sizeof(int)),
				  g_array_new(FALSE, TRUE, sizeof(struct trace_construct)),
				  g_array_new(FALSE, TRUE, sizeof(struct raw_open_span))};
}

void trace_key_deinit(struct trace_key *key)
{
	g_array_unref(key->sites);
	g_array_unref(key->constructs);
	g_array_unref(key->open);
}

// Returns the format of the next list.
static const struct blob_format *pack_list(GByteArray *packed, const struct blob_format *format,
					   GArray *list)
{
	append_number(packed, list->len);
	for (size_t i = 0; i < list->len; i++)
		blob_append(packed, format, list->data + i * g_array_get_element_size(list), NULL);
	return format->next_list;
}

GBytes *trace_key_pack(const struct trace_key *key)
{
	GByteArray *packed = g_byte_array_new();
	const struct blob_format *format = pack_list(packed, &trace_key_format, key->sites);
	format = pack_list(packed, format, key->constructs);
	pack_list(packed, format, key->open);
	return g_byte_array_free_to_bytes(packed);
}

static const struct blob_format *unpack_list(struct cursor *cursor,
					     const struct blob_format *format, GArray *list)
{
	g_array_set_size(list, cursor_number(cursor));
	for (size_t i = 0; i < list->len; i++)
		blob_next(cursor, format, list->data + i * g_array_get_element_size(list));
	return format->next_list;
}

void trace_key_unpack(struct trace_key *key, GBytes *packed)
{
	struct cursor cursor = blob_begin(packed);
	const struct blob_format *format = unpack_list(&cursor, &trace_key_format, key->sites);
	format = unpack_list(&cursor, format, key->constructs);
	unpack_list(&cursor, format, key->open);
}
