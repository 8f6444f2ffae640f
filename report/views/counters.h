// The counters view: exact totals of the whole run, for the job and each rank.
#pragma once

#include "report/views.h"

// The job's comes first, with a null rank.
json_t *records_of_counters(const struct report *report);
void counters_print(FILE *out, const struct report *report, const json_t *records, int top);
