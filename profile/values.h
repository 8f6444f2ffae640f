// One thread's values, packed. Every merge and report spends its time on these, so reading and
// writing them is spelled out here, as `value_format` describes it.
#pragma once

#include "profile/blob.h"

struct value {
	uint64_t context, metric;
	uint64_t count;  // samples; for METRIC_CALLS, calls
	uint64_t amount; // ns, bytes, or events
};

// As a count of calls, only in memory.
#define UNKNOWN_COUNT UINT64_MAX

extern const struct blob_format value_format;

enum {
	LONGEST_VALUE = 4 * LONGEST_NUMBER
};

static inline uint8_t *value_encode(uint8_t *at, struct value value)
{
	at = encode_number(at, value.context);
	at = encode_number(at, value.metric);
	at = encode_number(at, value.count);
	return encode_number(at, value.amount);
}

static inline void values_append(GByteArray *packed, struct value value)
{
	uint8_t encoded[LONGEST_VALUE];
	g_byte_array_append(packed, encoded, value_encode(encoded, value) - encoded);
}

// For many values in a row: an append costs more than the encoding.
struct value_writer {
	GByteArray *packed;
	size_t used;
	uint8_t pending[1024];
};

static inline GByteArray *value_writer_flush(struct value_writer *writer)
{
	g_byte_array_append(writer->packed, writer->pending, writer->used);
	writer->used = 0;
	return writer->packed;
}

static inline void value_writer_add(struct value_writer *writer, struct value value)
{
	if (writer->used + LONGEST_VALUE > sizeof writer->pending)
		value_writer_flush(writer);
	writer->used = value_encode(writer->pending + writer->used, value) - writer->pending;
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

// Time that a timer measured, and so has no samples.
static inline void values_add_time(GByteArray *packed, int context, double ns)
{
	if (amount_from(ns))
		values_append(packed, (struct value){context, METRIC_TIME, 0, amount_from(ns)});
}
