// Two sides as text: the verdict, why, and the tables of what changed.
#pragma once

#include "analysis/diff/comparison.h"
#include "report/report.h"

// `report` is any of the runs'. `top` limits the functions, as in view_print.
void pair_print(FILE *out, const struct report *report, const json_t *comparison, int top);
// Its parts that are sentences.
void pair_print_verdict(FILE *out, const json_t *comparison);
void pair_print_reasons(FILE *out, const json_t *comparison);
void pair_print_method(FILE *out, const json_t *comparison);

// Both sides' costs beside a function's source. Fails if no function has that name.
bool pair_annotate(FILE *out, struct comparison *comparison, const char *name, GError **error);
