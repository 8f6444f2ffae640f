// Tells which array a stream goes through: by a variable in scope, by a symbol, or by its size.
#pragma once

#include "aggregate/loops/streams.h"

// The static variable around an address of the run; of size 0 if there is none.
struct raw_extent static_extent(const struct places *places, const struct loop_replay *replay,
				uint64_t address);
// Sets `element` of each stream, and `array` and `array_bytes` of its access.
void arrays_name(const struct loop_streams *loop);
