// Why a table's cell shows "-".
#pragma once

#include "report/columns.h"

// Alone, or as one side's value in a comparison.
bool unknown_is_in(const char *cell);
// `unknowns` is an object of the reasons so far, each with its columns' headings.
void unknowns_add(json_t *unknowns, const struct profile *profile, const struct column *column,
		  const json_t *record);
// One paragraph, or nothing.
void unknowns_print(FILE *out, json_t *unknowns);
