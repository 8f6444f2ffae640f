// Code that is in no module. A thread that ran it in the original would stay uncounted until its
// next sample, so what calls nothing gets a copy too: the trampoline of a nested function, or a
// kernel from libxsmm. Nothing tells when such code changes, so a copy first compares it with what
// it was, and otherwise passes on to the next version. Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/sequences.h"

// Holds the ways in, each of which leads to the first version.
struct unit *generated_entries(void);
// Finds the region at `pc`, and returns the unit for one more version of it, or NULL.
struct unit *generated_find(uint64_t pc);
// Returns the start of that version, as region_copy_emit.
uint8_t *generated_emit(struct emitter *emitter, struct unit *unit, uint64_t pc);

// These take the module of a copy, and need no lock.
bool generated_is(const struct module *module);
// A kernel's work is missing from the counts; a trampoline has none to speak of.
bool generated_is_kernel(const struct module *module);
