// Makes the counted copies. Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/units.h"

// The entry for `pc`, with code for that way and for WAY_BRANCH. NULL if it must run as it is.
struct entry *copy_for(uint64_t pc, enum way way);
// One more copy of the generated code at `pc`, as it is now, or NULL.
uint8_t *copy_next_version(uint64_t pc);
// Whether that is this library's own code, whose "copy" is a jump to it. Needs no lock.
bool copy_is_own_code(uint64_t pc);
