#pragma once

#include <glib.h>

// From 0 to 1, also where the two were measured in different ways; 0 of nothing.
static inline double part_of(double part, double whole)
{
	return whole > 0 ? CLAMP(part / whole, 0, 1) : 0;
}
