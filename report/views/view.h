// What a view is: its records, and how they look as text. views.def lists the views.
#pragma once

#include "report/fields.h"
#include "report/notes.h"
#include "report/table.h"
#include "report/text.h"

// Beside the routines, the first screen has room only for a few rows with a large share.
enum {
	MOST_LEADING_ROWS = 3,
	LEAST_LEADING_PERCENT = 5
};

// The record is valid only during the call.
typedef void record_visitor(void *data, json_t *record);

struct table_view {
	const char *name; // of the view, and of its key in JSON
	int default_top;
	// Either rows of the profile with these fields (see fields.h), or records made otherwise.
	enum view rows;
	const char *keys;
	json_t *(*make_records)(const struct report *report);
	struct layout layout;
	const char *when_empty;
	const struct column *page_columns; // after those that the page draws itself
	// For a view that is not just its first records: what to print of them. `left_out` comes in
	// as the number of records past `top`.
	json_t *(*arrange)(const struct report *report, const json_t *records, int top,
			   size_t *left_out);
	// For one that is more than a table. Without `when_empty`, it may get no records.
	void (*print)(FILE *out, const struct report *report, const json_t *records, int top);
	// Its part of the first screen, and the members that it adds to JSON beside its table.
	void (*print_leading)(FILE *out, const struct report *report);
	void (*add_to_json)(json_t *all, const struct report *report);
	// Follows the table, or takes the place of `when_empty` if that is NULL.
	void (*print_notes)(FILE *out, const struct report *report, bool is_empty);
	const char *about_rates; // follows the table after a counted run
	// For a view that may have millions of records; `make_records` then leaves out minor ones.
	void (*visit_records)(const struct report *report, record_visitor *visit, void *data);
	bool has_no_rates, is_of_whole_run;
	bool is_extract; // of another view, and so no table of its own in JSON
};

#define VIEW(name, help) extern const struct table_view name##_view;
#include "report/views/views.def"
#undef VIEW

// The rows of the routines view, costliest first.
GPtrArray *routine_rows(const struct profile *profile);

// Costliest first.
json_t *view_records(const struct report *report, const struct table_view *view);
// Visits all of them. `records` is what view_records gave, in any order, or NULL.
void view_visit_records(const struct report *report, const struct table_view *view,
			const json_t *records, record_visitor *visit, void *data);
// At most `top` records; all of them if it is 0, and the view's default if it is NONE.
void view_print(FILE *out, const struct report *report, const struct table_view *view,
		const json_t *records, int top);
// Prints the first `top` records in the view's layout, and how many are left out.
void view_print_first(FILE *out, const struct report *report, const struct table_view *view,
		      const json_t *records, int top);
