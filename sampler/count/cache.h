// Executable memory for the copies, and the way from any address in one back to the program's own
// state. Signal-safe.
#pragma once

#include "sampler/safe/stacks/modules.h"

#include <ucontext.h>

enum point_kind {
	POINT_RUN,    // instructions as long as their originals, the first of which is at `pc`
	POINT_AT,     // the program is at `pc`
	POINT_TARGET, // it is at the address that is stored `pc` bytes up the stack
};

enum {
	NO_REGISTER = 16
};

// The state of the program from here up to the next point.
struct point {
	uint64_t pc;
	uint32_t offset;                // in the chunk
	int16_t depth;                  // of the stack pointer below the program's
	int8_t saved_at;                // from the stack pointer
	uint8_t borrowed : 5, kind : 2; // the register that is saved there, by its encoding
};

struct chunk {
	uint8_t *code;
	struct point *points;
	const struct module *module;
	uint32_t size, used, constant_bytes, most_points, point_count;
};

bool cache_is_allowed(void);
// Near the module if that can be had. NULL without memory. Under the gate's lock.
struct chunk *cache_add_chunk(const struct module *module, uint32_t size);

// These need no lock.
// The module that the copy there is of. NULL if there is none.
const struct module *cache_module_at(uint64_t address);
// Turns the registers of a thread in a copy into those that it would have had in the original.
// False if it is in none.
bool cache_recover(greg_t *registers);
