// What cannot be compared, or only with care.
#pragma once

#include "aggregate/diff/comparison.h"

// Adds the comparison's warnings.
void doubts_note(struct comparison *comparison);

// "A" for the first of two sides, else the name of its first profile.
const char *side_label(const struct comparison *comparison, int side);
