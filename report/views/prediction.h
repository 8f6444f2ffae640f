// The times of functions and MPI sites on the report's other machine.
#pragma once

#include "report/report.h"

// null without another machine.
json_t *prediction_totals(const struct report *report);
