// Records are the JSON objects from which text, CSV, JSON and the page are all made.
#pragma once

#include "report/report.h"

// Of any bytes; null for NULL.
json_t *json_text(const char *text);
// Frees the text, and gives null for an empty one too.
json_t *json_taken(char *text);
json_t *json_measured(double value); // null for NAN
json_t *json_count(double value);    // the same, rounded
json_t *json_positive(double value); // null for 0
json_t *json_whole(double value);    // for a stored count, which a damaged file can make anything
// These give null for NONE.
json_t *json_number_or_none(int number);
json_t *json_function(const struct profile *profile, int function);
json_t *json_file(const struct profile *profile, int file);
json_t *json_call_path(const struct profile *profile, int context);
// The places on that path after the first, as an array.
json_t *json_callers(const struct profile *profile, int context);
json_t *json_line(int file, int line);                              // null without a file
json_t *json_location(const struct profile *profile, int location); // its address
json_t *json_address(int64_t address);

// A member whose key begins with an underscore serves labels and the page, and is left out of CSV
// and JSON.
static inline bool key_is_internal(const char *key)
{
	return key[0] == '_';
}

// NULL and 0 for a null.
static inline const char *record_text(const json_t *record, const char *key)
{
	return json_string_value(json_object_get(record, key));
}

static inline double record_number(const json_t *record, const char *key)
{
	return json_number_value(json_object_get(record, key));
}

static inline bool record_has(const json_t *record, const char *key)
{
	json_t *value = json_object_get(record, key);
	return value && !json_is_null(value) && !json_is_false(value);
}

// "flux.f90:120-151" from a record's file, line and end_line; NULL without a file.
char *record_place(const json_t *record);
// The name of the program in a record's command.
char *record_program(const json_t *record);
// Moves the members of `more` into the record.
void record_extend(json_t *record, json_t *more);
// cause_function, cause_file and cause_line, of a frame or NONE.
void record_add_cause_place(json_t *record, const struct profile *profile, int id);
// The innermost frame of the user's own, as user_function, user_file and user_line.
void record_add_user_place(json_t *record, const struct profile *profile, int context);

json_t *records_first(const json_t *records, size_t count);
// Pointers to the items of one of the profile's tables; `compare` gets the profile.
GPtrArray *sorted_items(const struct profile *profile, enum table table, GCompareDataFunc compare);

static inline int descending(double a, double b)
{
	return (a < b) - (a > b);
}

// For rows of the profile in a GPtrArray.
DEFINE_ORDER(rows_by_self, struct row *, -(*item)->time.self)
DEFINE_ORDER(rows_by_total, struct row *, -(*item)->time.total)
