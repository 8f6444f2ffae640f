// Compares profiles: the steps from runs to units with their costs, changes and warnings.
#pragma once

#include "analysis/diff/units.h"

typedef struct comparison Comparison;

void comparison_init(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

// Sides count from 0, in order. The profile and the overview must outlive the comparison.
void comparison_add_run(struct comparison *comparison, struct compared_run run);
// Once all runs are in. With two sides it also judges the changes, and puts the largest first;
// otherwise the costliest.
void comparison_finish(struct comparison *comparison);
