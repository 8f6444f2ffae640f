// The findings, as records and as the numbered list that opens the summary.
#pragma once

#include "report/views.h"

json_t *records_of_findings(const struct report *report);
void findings_print(FILE *out, const struct report *report, const json_t *records, int top);
