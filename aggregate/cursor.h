// Bounds-checked reading, and writing, of the LEB128 numbers of raw files and value blobs.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct cursor {
	const uint8_t *at, *end;
	bool failed; // something was cut short; reads give 0 from then on
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){bytes, size ? (const uint8_t *)bytes + size : bytes, false};
}

// 0 at the end, which is no failure: a later version may add fields.
static inline uint64_t cursor_number(struct cursor *cursor)
{
	uint64_t number = 0;
	for (int shift = 0; cursor->at < cursor->end && shift < 64; shift += 7) {
		number |= (uint64_t)(*cursor->at & 0x7f) << shift;
		if (*cursor->at++ < 0x80)
			return number;
		cursor->failed |= cursor->at == cursor->end || shift == 63;
	}
	cursor->at = cursor->end;
	return 0;
}

// The next `size` bytes as a cursor of their own.
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	if (size > (uint64_t)(cursor->end - cursor->at)) {
		*cursor = (struct cursor){cursor->end, cursor->end, true};
		return *cursor;
	}
	struct cursor part = cursor_over(cursor->at, size);
	cursor->at = part.end;
	return part;
}

static inline void append_number(GByteArray *bytes, uint64_t number)
{
	uint8_t encoded[10];
	unsigned size = 0;
	for (; number >= 0x80; number >>= 7)
		encoded[size++] = (uint8_t)(number | 0x80);
	encoded[size++] = (uint8_t)number;
	g_byte_array_append(bytes, encoded, size);
}
