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

// The margin for a cost, or for NULL an empty one; and its heading. The caller frees them.
char *margin_text(const struct report *report, const struct cost *cost);
char *margin_heading(const struct report *report);

// Prints a line that starts with its margin, cut to the page, and as a heading if it is hot.
void costed_line_print(FILE *out, const struct report *report, const char *line, const char *margin,
		       double self_s);

// With its tabs expanded.
char *source_line_printable(const char *line);
// A source file's lines, printable and with tabs expanded; NULL if its text is not there.
char **source_lines(const struct source_file *file);

// Prints lines first to last of a file; `costs` maps line numbers to struct cost. Long stretches
// without cost are left out unless `whole`.
void listing_print(FILE *out, const struct report *report, int file, GHashTable *costs, int first,
		   int last, bool whole);
