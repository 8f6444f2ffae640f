// What every comparison opens with: its sides, what differs between them, and its warnings.
#pragma once

#include "report/table.h"

// An array with a line for each.
json_t *diff_describe_sides(const json_t *comparison);
// Frees the verdict.
void diff_print_head(FILE *out, const json_t *comparison, char *verdict);

// Of a unit's record.
struct label diff_unit_label(const json_t *record);
