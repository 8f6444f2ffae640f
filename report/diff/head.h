// What every comparison has around its tables: its verdict, sides, warnings and method.
#pragma once

#include "analysis/diff/verdict.h"
#include "report/table.h"

// An array with a line for each.
json_t *diff_describe_sides(const json_t *comparison);
// NULL if each side has one thread in all.
const char *diff_note_on_sums(const json_t *comparison);
// Why functions of a scaling study lose more than the whole run; else NULL. The caller frees it.
char *diff_note_on_gains(const json_t *comparison);
void diff_print_head(FILE *out, const json_t *comparison, const struct verdict *verdict);
void diff_print_method(FILE *out, const struct verdict *verdict);

// Of a unit's record.
struct label diff_unit_label(const json_t *record);
