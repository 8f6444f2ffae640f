// Hot loops under the ceilings of the report's machine.
#pragma once

#include "report/report.h"

// Empty without a machine.
json_t *records_of_ceilings(const struct report *report);
