// Lays out the blocks of the region and decides where they are counted. Signal-safe, under the
// gate's lock.
#pragma once

#include "sampler/count/sequences.h"

// Returns where that way arrives at the entry, `pc`, or NULL if the counters have run out. It may
// be repeated with another emitter.
uint8_t *region_copy_emit(struct emitter *emitter, struct unit *unit, uint64_t pc, enum way way);
// Lets other code find the blocks of the last copy.
void region_copy_enter(uint64_t pc);
bool region_copy_lacks_counters(void);
