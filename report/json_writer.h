// Prints JSON piece by piece, so that a table need not be in memory whole. The text is jansson's
// with an indent of 1, which takes five times as long. It is ASCII, so no control character
// reaches a terminal.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum {
	JSON_DIGITS = 12
};

struct json_writer *json_writer_create(FILE *out);
// Prints what is left, and a newline.
void json_writer_destroy(struct json_writer *writer);

// `key` is NULL for all but the members of an object.
void json_writer_put(struct json_writer *writer, const char *key, const json_t *value);
// What is put in between goes into the object or array: the brackets tell which it is.
void json_writer_open(struct json_writer *writer, const char *key, char bracket);
void json_writer_close(struct json_writer *writer, char bracket);
