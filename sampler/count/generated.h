// Code that is in no module. A thread that ran it in the original would stay uncounted until its
// next sample, so two kinds get a copy too: the trampoline of a nested function, and a kernel that
// is read-only and calls nothing, as libxsmm's are. A trampoline changes without a system call,
// and a kernel by one that an uncounted thread may make. So a copy first compares the code with
// what it was, and otherwise passes on to the next version. Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/sequences.h"

// Holds the ways in, each of which leads to the first version.
struct unit *generated_entries(void);
// Finds the region at `pc`, and returns the unit for one more version of it, or NULL.
struct unit *generated_find(uint64_t pc);
// Returns the start of that version, as region_copy_emit.
uint8_t *generated_emit(struct emitter *emitter, struct unit *unit, uint64_t pc);
// Drops all copies if a kernel is there.
void generated_discard(uint64_t start, uint64_t end);

// These need no lock.
bool generated_has_kernel_in(uint64_t start, uint64_t end);
uint32_t generated_discards(void);
// Takes the module of a copy. A kernel's work is missing from the counts; a trampoline has none.
bool generated_is_kernel(const struct module *module);
