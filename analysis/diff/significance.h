// Tells changes between two sides from noise, and says what they came from
// (docs/internals/comparing.md).
#pragma once

#include "analysis/diff/units.h"

void changes_test(struct comparison *comparison);

// Whether both sides have several runs, and so a spread to test against.
bool comparison_has_repeats(const struct comparison *comparison);
// The change in wall time that time without a CPU accounts for.
double comparison_lost_cpu_change(const struct comparison *comparison);
// Whether that is enough to matter.
bool comparison_is_disturbed(const struct comparison *comparison);
