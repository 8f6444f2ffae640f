// A body that a compiler makes of a directive starts at some line inside it, and gcc gives most of
// its calls to the runtime no line at all. This finds the directive's own.
#pragma once

#include "aggregate/places/places.h"

// Corrects the innermost frame of a construct's location, if its source is at hand.
void construct_line_fix(struct places *places, int location, enum raw_construct_kind kind);
