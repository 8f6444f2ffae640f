// The work view: what a counted run found that each function did.
#pragma once

#include "report/table.h"

extern const struct column work_columns[];

// The functions that were counted.
json_t *records_of_work(const struct report *report);
void work_print(FILE *out, const struct report *report, const json_t *records, int top);
