// Fills in each unit's cost in each run.
#pragma once

#include "analysis/diff/units.h"

void costs_gather(struct comparison *comparison);

// Of a row's own code, with 0 for a count that the run has not got.
struct unit_cost cost_of_row(const struct profile *profile, const struct row *row);
