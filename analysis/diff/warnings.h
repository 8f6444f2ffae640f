// What cannot be compared, or only with care.
#pragma once

#include "analysis/diff/units.h"

// Adds the comparison's warnings.
void comparison_add_warnings(struct comparison *comparison);

enum {
	MOST_SIDES = 26
};
// "A" for the first.
const char *side_label(int side);
