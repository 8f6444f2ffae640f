// What two builds of one program teach about how to build it.
#pragma once

#include "analysis/diff/comparison.h"

// A sentence if each of two builds is faster in some source files, or NULL. The caller frees it.
char *comparison_build_advice(const struct comparison *comparison);
