// The prediction view: the times of functions and MPI sites on the report's other machine.
#pragma once

#include "report/table.h"

extern const struct column prediction_columns[];

// Without another machine the first is empty, and the second null.
json_t *records_of_prediction(const struct report *report);
json_t *prediction_totals(const struct report *report);

void prediction_print(FILE *out, const struct report *report, const json_t *records, int top);
