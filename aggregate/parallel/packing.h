// What the messages of a team are made of. All of its processes are the same program, so a struct
// goes as its bytes.
#pragma once

#include "base/cursor.h"
#include "profile/profile.h"

#include <string.h>

static inline void pack_bytes(GByteArray *out, const void *bytes, size_t size)
{
	append_number(out, size);
	g_byte_array_append(out, bytes, size);
}

static inline struct cursor unpack_bytes(struct cursor *in)
{
	return cursor_take(in, cursor_number(in));
}

#define PACK(out, item) pack_bytes(out, &(item), sizeof(item))
#define UNPACK(in, item) unpack_into(in, &(item), sizeof(item))

static inline void unpack_into(struct cursor *in, void *item, size_t size)
{
	struct cursor part = unpack_bytes(in);
	if ((size_t)(part.end - part.at) != size)
		g_error("the processes of this merge are different builds of sample-merge");
	memcpy(item, part.at, size);
}

// It may be NULL.
static inline void pack_string(GByteArray *out, const char *string)
{
	pack_bytes(out, string, string ? strlen(string) + 1 : 0);
}

// Points into the message.
static inline const char *unpack_string(struct cursor *in)
{
	struct cursor part = unpack_bytes(in);
	return part.at == part.end ? NULL : (const char *)part.at;
}

static inline void pack_id(GByteArray *out, int id)
{
	append_number(out, id + 1);
}

static inline int unpack_id(struct cursor *in)
{
	return (int)cursor_number(in) - 1;
}

// It may be NULL.
static inline void pack_array(GByteArray *out, GArray *array)
{
	append_number(out, array ? g_array_get_element_size(array) : 0);
	if (array)
		pack_bytes(out, array->data, (size_t)array->len * g_array_get_element_size(array));
}

static inline GArray *unpack_array(struct cursor *in)
{
	guint size = cursor_number(in);
	if (!size)
		return NULL;
	struct cursor items = unpack_bytes(in);
	return g_array_append_vals(g_array_new(FALSE, TRUE, size), items.at,
				   (items.end - items.at) / size);
}
