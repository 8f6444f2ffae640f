#include "report/json_writer.h"

#include <stdint.h>
#include <string.h>

enum {
	RECENT_BITS = 12,
	DUMP_FLAGS = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(JSON_DIGITS)
};

struct json_writer {
	FILE *out;
	int depth;
	bool is_empty; // the object or array that is open
	// Formatting a real takes as long as all else about ten members, and most come again.
	struct recent_real {
		uint64_t bits;
		size_t length; // 0 if there is none
		char text[32];
	} recent[1 << RECENT_BITS];
	size_t used;
	char pending[1 << 16];
};

static void flush(struct json_writer *writer)
{
	fwrite(writer->pending, 1, writer->used, writer->out);
	writer->used = 0;
}

struct json_writer *json_writer_create(FILE *out)
{
	struct json_writer *writer = g_new0(struct json_writer, 1);
	writer->out = out;
	return writer;
}

void json_writer_destroy(struct json_writer *writer)
{
	flush(writer);
	fputc('\n', writer->out);
	g_free(writer);
}

static inline void put_char(struct json_writer *writer, char c)
{
	if (writer->used == sizeof writer->pending)
		flush(writer);
	writer->pending[writer->used++] = c;
}

static inline void put_text(struct json_writer *writer, const char *text, size_t length)
{
	if (length > sizeof writer->pending - writer->used)
		flush(writer);
	if (length > sizeof writer->pending) {
		fwrite(text, 1, length, writer->out);
		return;
	}
	memcpy(writer->pending + writer->used, text, length);
	writer->used += length;
}

static void put_dumped(struct json_writer *writer, const json_t *value)
{
	g_autofree char *text = json_dumps(value, DUMP_FLAGS);
	put_text(writer, text, strlen(text));
}

static void put_string(struct json_writer *writer, const char *text, size_t length)
{
	bool is_plain = true;
	for (const unsigned char *c = (const void *)text; c < (const unsigned char *)text + length;
	     c++)
		is_plain &= *c >= ' ' && *c < 0x80 && *c != '"' && *c != '\\';
	if (is_plain) {
		put_char(writer, '"');
		put_text(writer, text, length);
		put_char(writer, '"');
		return;
	}
	json_t *string = json_stringn_nocheck(text, length);
	put_dumped(writer, string);
	json_decref(string);
}

static void put_integer(struct json_writer *writer, json_int_t value)
{
	char digits[24], *end = digits + sizeof digits, *first = end;
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	do
		*--first = (char)('0' + rest % 10);
	while (rest /= 10);
	if (value < 0)
		*--first = '-';
	put_text(writer, first, end - first);
}

static void put_real(struct json_writer *writer, const json_t *value)
{
	uint64_t bits;
	memcpy(&bits, &(double){json_real_value(value)}, sizeof bits);
	struct recent_real *real =
		&writer->recent[(bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
	if (!real->length || real->bits != bits) {
		real->bits = bits;
		real->length = json_dumpb(value, real->text, sizeof real->text, DUMP_FLAGS);
	}
	put_text(writer, real->text, real->length);
}

static void begin_line(struct json_writer *writer)
{
	put_char(writer, '\n');
	for (int i = 0; i < writer->depth; i++)
		put_char(writer, ' ');
}

static void begin_value(struct json_writer *writer, const char *key)
{
	if (writer->depth && !writer->is_empty)
		put_char(writer, ',');
	if (writer->depth)
		begin_line(writer);
	writer->is_empty = false;
	if (key) {
		put_string(writer, key, strlen(key));
		put_text(writer, ": ", 2);
	}
}

void json_writer_open(struct json_writer *writer, const char *key, char bracket)
{
	begin_value(writer, key);
	put_char(writer, bracket);
	writer->depth++;
	writer->is_empty = true;
}

void json_writer_close(struct json_writer *writer, char bracket)
{
	writer->depth--;
	if (!writer->is_empty)
		begin_line(writer);
	writer->is_empty = false;
	put_char(writer, bracket);
}

static void put_scalar(struct json_writer *writer, const json_t *value)
{
	if (json_is_string(value))
		put_string(writer, json_string_value(value), json_string_length(value));
	else if (json_is_integer(value))
		put_integer(writer, json_integer_value(value));
	else if (json_is_real(value))
		put_real(writer, value);
	else if (json_is_false(value))
		put_text(writer, "false", 5);
	else
		put_text(writer, json_is_true(value) ? "true" : "null", 4);
}

void json_writer_put(struct json_writer *writer, const char *key, const json_t *value)
{
	if (json_is_object(value)) {
		json_writer_open(writer, key, '{');
		for (void *at = json_object_iter((json_t *)value); at;
		     at = json_object_iter_next((json_t *)value, at))
			json_writer_put(writer, json_object_iter_key(at),
					json_object_iter_value(at));
		json_writer_close(writer, '}');
	} else if (json_is_array(value)) {
		json_writer_open(writer, key, '[');
		for (size_t i = 0; i < json_array_size(value); i++)
			json_writer_put(writer, NULL, json_array_get(value, i));
		json_writer_close(writer, ']');
	} else {
		begin_value(writer, key);
		put_scalar(writer, value);
	}
}
