// A comparison as JSON (docs/json.md), from which its text is printed too.
#pragma once

#include "analysis/diff/scaling.h"
#include "report/records.h"

json_t *comparison_record(const struct comparison *comparison);
json_t *scaling_record(const struct comparison *comparison, enum scaling scaling);

// A key's value on one side; NAN for a null.
double record_on_side(const json_t *record, const char *key, size_t side);
