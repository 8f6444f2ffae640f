// Prints records as a table of text: numbers on the left, and a label that takes the rest.
#pragma once

#include "report/columns.h"

// Details are left out below this share of the time, the last digit that a table shows.
#define LEAST_PERCENT 0.1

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

// For one of several tables: the first `top` records, how many are left out, and an empty line.
// Prints nothing without records.
void table_print_first(FILE *out, const struct report *report, const struct layout *layout,
		       const json_t *records, int top);

// How many rows --top asks for.
static inline int top_or(int top, int usual)
{
	return top == NONE ? usual : top ? top : INT_MAX;
}

// Prints nothing for 0.
void print_how_many_more(FILE *out, size_t count);

// The record's "name"; with its place or module; and its "function" with its lines or address.
struct label name_label(const json_t *record);
struct label function_label(const json_t *record);
struct label line_label(const json_t *record);
// Its "call" with its place, or else with its "caller".
bool record_is_users_call(const json_t *record); // and no library's
struct label call_label(const json_t *record);
// The name at the record's place and "in" the function; without a place, in the function at the
// record's address.
struct label site_label(const json_t *record, const char *name, const char *function);
