// The code that a compiler puts on the stack to call a nested function. Signal-safe.
#pragma once

#include "sampler/safe/system/sys.h"

// Where the trampoline that holds `pc` leads, or 0 if there is none. The address may be anything.
static inline uint64_t trampoline_target(uint64_t pc)
{
	uint8_t code[2 * ARCH_TRAMPOLINE];
	return sys_copy(code, pc - ARCH_TRAMPOLINE, sizeof code)
		       ? arch_trampoline_target(code + ARCH_TRAMPOLINE)
		       : 0;
}
