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

static void *item_at(GArray *list, size_t index)
{
	return list->data + index * g_array_get_element_size(list);
}

GBytes *trace_key_pack(const struct trace_key *key)
{
	GByteArray *packed = g_byte_array_new();
	GArray *lists[] = {key->sites, key->constructs, key->open}, **list = lists;
	for (const struct blob_format *format = &trace_key_format; format;
	     format = format->next_list, list++) {
		append_number(packed, (*list)->len);
		for (size_t i = 0; i < (*list)->len; i++)
			blob_append(packed, format, item_at(*list, i), NULL);
	}
	return g_byte_array_free_to_bytes(packed);
}

void trace_key_unpack(struct trace_key *key, GBytes *packed)
{
	struct cursor cursor = blob_begin(packed);
	GArray *lists[] = {key->sites, key->constructs, key->open}, **list = lists;
	for (const struct blob_format *format = &trace_key_format; format;
	     format = format->next_list, list++) {
		g_array_set_size(*list, cursor_number(&cursor));
		for (size_t i = 0; i < (*list)->len; i++)
			blob_next(&cursor, format, item_at(*list, i));
	}
}
