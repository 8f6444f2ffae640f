// The first screen, and the lines that head every other view.
#pragma once

#include "report/notes.h"

// `top` limits the functions, as in view_print.
void summary_print(FILE *out, const struct report *report, int top);
// The verdict, and what is wrong with the profile.
void summary_print_head(FILE *out, const struct report *report);
