// Prints records as a table of text: numbers on the left, and a label that takes the rest.
#pragma once

#include "report/columns.h"
#include "report/labels.h"

// Details are left out below this share of the time, the last digit that a table shows.
#define LEAST_PERCENT 0.1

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

// Records with counts get their columns too. On a narrow screen, spare columns go first, others
// follow in further tables, and labels are shortened or wrapped. Each "-" gets its reason below.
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
