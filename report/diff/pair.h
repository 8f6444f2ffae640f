// Two sides as text: the tables of what changed, and a function's source.
#pragma once

#include "analysis/diff/comparison.h"
#include "report/report.h"

// `report` is any of the runs'. `top` is as in view_print.
void pair_print(FILE *out, const struct report *report, const json_t *comparison, int top);

// Both sides' costs beside a function's source. Fails if no function has that name.
bool pair_annotate(FILE *out, struct comparison *comparison, const char *name, GError **error);
