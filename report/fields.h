// The named values that a row of the profile offers: the keys of JSON, the columns of CSV, and
// what text columns and --sort refer to.
#pragma once

#include "report/report.h"

// An array with an object for each of the rows. `keys` are separated by spaces; "key=field" gives
// a field another name, and "counts" stands for those of events.h.
json_t *records_of_rows(const struct report *report, const GPtrArray *rows, const char *keys);
