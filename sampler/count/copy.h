// Makes the counted copies. Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/units.h"
#include "sampler/raw_format.h"

// What the counter with the same index counts.
struct code_block {
	struct module *module;
	uint64_t pc;
	uint32_t size;
	enum raw_block_kind kind;
};

// May be read without the lock.
extern struct pool copy_blocks;

// The entry for `pc`, with code for that way and for WAY_BRANCH. NULL if it must run as it is.
struct entry *copy_for(uint64_t pc, enum way way);
// Whether that is this library's own code, whose "copy" is a jump to it. Needs no lock.
bool copy_is_own_code(uint64_t pc);
