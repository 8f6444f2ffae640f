// The roofline view: hot loops under the ceilings of the report's machine.
#pragma once

#include "report/table.h"

extern const struct column roofline_columns[];

// Both are empty without a machine.
json_t *records_of_roofline(const struct report *report);
json_t *records_of_ceilings(const struct report *report);

void roofline_print(FILE *out, const struct report *report, const json_t *records, int top);
