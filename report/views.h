// The tables of a report, as data: each one's records, and how it looks as text.
#pragma once

#include "report/table.h"

struct table_view {
	const char *name; // of the view, and of its key in JSON; NULL ends the list
	int default_top;
	// Either rows of the profile with these fields (see fields.h), or records made otherwise.
	enum view rows;
	const char *keys;
	json_t *(*make_records)(const struct report *report);
	struct layout layout;
	const char *when_empty;
	// For a view that is not just its first records: what to print of them.
	json_t *(*arrange)(const struct report *report, const json_t *records, int top);
	// For one that is more than a table.
	void (*print)(FILE *out, const struct report *report, const json_t *records, int top);
	// Follows the table, or takes the place of `when_empty` if that is NULL.
	void (*print_notes)(FILE *out, const struct report *report, bool is_empty);
	const char *about_counts; // follows the table after a counted run
	bool ignores_regions;
	bool is_extract; // of another view, and so no table of its own in JSON
};

extern const struct table_view table_views[];
const struct table_view *view_named(const char *name);

// All of them, costliest first.
json_t *view_records(const struct report *report, const struct table_view *view);
// By a key or a column's heading: numbers descending, text ascending. A failure lists the choices.
bool view_sort(const struct table_view *view, json_t *records, const char *column, GError **error);
// At most `top` records; all of them if it is 0, and the view's default if it is NONE.
void view_print(FILE *out, const struct report *report, const struct table_view *view,
		const json_t *records, int top);

json_t *records_first(const json_t *records, size_t count);

// "flux.f90:120-151" from a record's file, line and end_line; NULL without a file.
char *record_place(const json_t *record);

// Prints nothing for 0.
void print_how_many_more(FILE *out, size_t count);
