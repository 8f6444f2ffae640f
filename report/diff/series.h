// Any number of sides as text, a column each.
#pragma once

#include "report/report.h"

// `report` is any of the runs'. `top` limits the functions, as in view_print.
void series_print(FILE *out, const struct report *report, const json_t *comparison, int top);
void scaling_print(FILE *out, const struct report *report, const json_t *comparison, int top);
