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
	if (cursor->at < cursor->end && *cursor->at < 0x80)
		return *cursor->at++;
	uint64_t number = 0;
	const uint8_t *at = cursor->at;
	for (int shift = 0; at < cursor->end && shift < 64; shift += 7) {
		number |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			cursor->at = at;
			return number;
		}
	}
	cursor->failed |= at != cursor->at;
	cursor->at = cursor->end;
	return 0;
}

// A number at or above the limit fails the cursor, and gives 0.
static inline uint64_t cursor_below(struct cursor *cursor, uint64_t limit)
{
	uint64_t value = cursor_number(cursor);
	cursor->failed |= value >= limit;
	return value < limit ? value : 0;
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

enum {
	LONGEST_NUMBER = 10 // bytes
};

// Returns where it ends.
static inline uint8_t *encode_number(uint8_t *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (uint8_t)(number | 0x80);
	*at++ = (uint8_t)number;
	return at;
}

static inline void append_number(GByteArray *bytes, uint64_t number)
{
	uint8_t encoded[LONGEST_NUMBER];
	g_byte_array_append(bytes, encoded, encode_number(encoded, number) - encoded);
}
