// Address ranges, each with a value, searched by bisection. Ranges may nest and overlap.
#pragma once

#include "base/arrays.h"

#include <stdint.h>

struct range {
	uint64_t start, end;
	void *value;
	uint64_t reach; // the highest end of this range and all before it
};

// A map is a GArray of struct range: add to it, seal it, then search it.
GArray *range_map_create(void);
// Ignores an empty range.
void range_map_add(GArray *map, uint64_t start, uint64_t end, void *value);
void range_map_seal(GArray *map);

// Of the ranges that hold `address`, the one that starts last, and then the one added first.
const struct range *range_map_find(const GArray *map, uint64_t address);
// That range's value, or NULL.
void *range_map_value(const GArray *map, uint64_t address);
// Shrinks `bounds`, which holds `address`, to leave out the ranges wholly above or below it.
void range_map_narrow(const GArray *map, uint64_t address, struct range *bounds);
