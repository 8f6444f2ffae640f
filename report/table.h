// Prints records as a table of text: numbers on the left, and a label that takes the rest.
#pragma once

#include "report/report.h"

#include <stdio.h>

struct column {
	const char *heading; // NULL ends a list
	const char *key;     // what it shows, and sorts by
	// Not called for a null, which shows as "-". The caller frees the result.
	char *(*format)(const json_t *record, const json_t *value);
	enum {
		ALWAYS,
		WITH_RANKS, // only for several
		IF_ROOM,    // the same, and gives way to counts
		WITH_MPI_CALLS,
		WITH_OPENMP,
		WITH_CYCLES,
		WITH_COUNTING,
		WITHOUT_COUNTING, // gives way to its columns
		IN_EVENTS,        // its key is in the record's "events"
	} shown;
};

// The name may be shortened to make room for the place, and the remark is shown only if it fits.
// The table frees them.
struct label {
	int indent;
	char *name, *place, *remark;
};

struct layout {
	const struct column *columns;
	const char *label_heading;
	struct label (*label)(const json_t *record);
	enum {
		ROUNDED_COUNTS,
		EXACT_COUNTS,
		NO_COUNTS, // but for those among its columns
	} counts;
};

// Records with counts get their columns too; those that do not fit follow in further tables.
// A null among the records prints as an empty line.
void table_print(FILE *out, const struct report *report, const struct layout *layout,
		 const json_t *records);

// The caller frees it. A key that the record lacks leaves the cell empty.
char *column_cell(const struct column *column, const json_t *record);

char *format_percent(const json_t *record, const json_t *value);
char *format_seconds(const json_t *record, const json_t *value);
char *format_count(const json_t *record, const json_t *value);
char *format_number(const json_t *record, const json_t *value);
char *format_bytes(const json_t *record, const json_t *value);
char *format_slowest(const json_t *record, const json_t *value);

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
