// The program's named phases.
#pragma once

#include "report/views.h"

// Depth first, in the order in which they first began; then what lay outside them.
json_t *records_of_regions(const struct report *report);
extern const struct column region_columns[];
struct label region_label(const json_t *record);
