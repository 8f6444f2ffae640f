// The first screen, and the lines that head and qualify every other view.
#pragma once

#include "report/report.h"

#include <stdio.h>

// `top` limits the functions, as in view_print.
void summary_print(FILE *out, const struct report *report, int top);
// The verdict, and what is wrong with the profile.
void summary_print_head(FILE *out, const struct report *report);
// How many samples there are and how good, and then summary_print_sources.
void summary_print_method(FILE *out, const struct report *report);
// What kept the profile from having more, and other hints.
void summary_print_sources(FILE *out, const struct profile *profile);
void summary_print_notes(FILE *out, const struct profile *profile, bool warnings);

#define LINE_RATES                                                                                 \
	"A line's IPC and Gflop/s are those of its loop: samples cannot tell neighbouring lines "  \
	"apart."
// What follows a table with rates from a counted run. `remark` may be NULL.
void summary_print_about_rates(FILE *out, const struct profile *profile, const char *remark);
