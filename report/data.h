// Reports for programs to read (docs/json.md).
#pragma once

#include "report/views.h"

void json_print_record(FILE *out, const json_t *record);
// The format, the run and its notes, without any table.
json_t *report_head_record(const struct report *report);
void json_print(FILE *out, const struct report *report);
// At most `top` records, or all if that is not positive.
void csv_print(FILE *out, const struct report *report, const struct table_view *view,
	       const json_t *records, int top);
