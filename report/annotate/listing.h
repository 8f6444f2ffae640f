// Lines of code with their costs in the margin.
#pragma once

#include "report/report.h"

// A line or a function with this share of the time stands out.
enum {
	HOT_PERCENT = 1
};

// What one line or instruction cost.
struct cost {
	double self_s, total_s;
	struct totals own;
};

void cost_add(struct cost *cost, const struct profile *profile, const struct row *row,
	      bool with_total);

// Rows of code, whose margin is laid out once all are known.
GArray *listing_create(void);
// `place` is a line's number or an address, and `cost` may be NULL. The texts are copied.
void listing_add(GArray *listing, const struct report *report, const struct cost *cost,
		 const char *place, const char *code);
// A later line of the last row's statement, which has its cost.
void listing_add_continuation(GArray *listing, const char *place, const char *code);
// Stands for rows that are left out.
void listing_add_gap(GArray *listing);
// On a narrow screen, columns give way to the code. `rule` stands between the place and the code.
void listing_print(FILE *out, const struct report *report, const GArray *listing,
		   const char *place_heading, const char *rule, const char *code_heading);

// Prints printable code after its margin. What does not fit the screen goes on below, after a ">".
void code_print(FILE *out, const char *margin, const char *code, bool is_hot);
// With its tabs expanded.
char *source_line_printable(const char *line);
// A source file's lines, printable and with tabs expanded; NULL if its text is not there.
char **source_lines(const struct source_file *file);
