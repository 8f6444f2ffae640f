// OpenMP's constructs.
#pragma once

#include "report/views.h"

// The most time lost first.
json_t *records_of_openmp(const struct report *report);
void openmp_print(FILE *out, const struct report *report, const json_t *records, int top);
extern const struct column openmp_columns[];
// The few that lose most, and an empty line; nothing if none loses much.
void openmp_print_leading(FILE *out, const struct report *report);
