// The parallel efficiency and its factors.
#pragma once

#include "report/views.h"

json_t *records_of_efficiency(const struct report *report);
void efficiency_print(FILE *out, const struct report *report, const json_t *records, int top);
extern const struct column efficiency_columns[];
// One line, or nothing for a program that is not parallel.
void efficiency_print_line(FILE *out, const struct report *report);
