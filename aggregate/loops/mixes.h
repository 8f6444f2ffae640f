// Gives each sampled location the work of the instructions that run as often as it does. A sample
// lands some instructions after its cause, so only such a whole can be weighed by samples.
#pragma once

#include "aggregate/places/places.h"

void mixes_find(struct places *places);
// The binary of a location's code, or NULL.
struct binary *location_binary(const struct places *places, int location);
