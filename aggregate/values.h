// One thread's values, packed: four LEB128 numbers for each, in the order of this struct.
#pragma once

#include "aggregate/cursor.h"

struct value {
	uint64_t context, metric;
	uint64_t count;  // samples; for METRIC_CALLS, calls
	uint64_t amount; // ns, bytes, or events
};

static inline void values_append(GByteArray *packed, struct value value)
{
	uint8_t encoded[4 * LONGEST_NUMBER], *end = encode_number(encoded, value.context);
	end = encode_number(end, value.metric);
	end = encode_number(end, value.count);
	end = encode_number(end, value.amount);
	g_byte_array_append(packed, encoded, end - encoded);
}

static inline struct cursor values_begin(GBytes *packed)
{
	return packed ? cursor_over(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed))
		      : (struct cursor){0};
}

static inline bool values_next(struct cursor *cursor, struct value *value)
{
	if (cursor->at == cursor->end)
		return false;
	value->context = cursor_number(cursor);
	value->metric = cursor_number(cursor);
	value->count = cursor_number(cursor);
	value->amount = cursor_number(cursor);
	return true;
}

// Rounds, and keeps what damaged input has made of a number within range.
static inline uint64_t amount_from(double amount)
{
	return amount > 0 ? (uint64_t)MIN(amount + 0.5, 0x1p62) : 0;
}
