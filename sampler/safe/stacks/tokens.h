// Rules are learned in an imaginary machine, in which every register, and every word loaded from
// the stack, holds a value that tells where it came from. Signal-safe.
#pragma once

#include "sampler/safe/stacks/rule.h"

enum {
	FIRST_LOAD = ARCH_REGISTERS, // origins before this are the registers
	MOST_LOADS = 1 << 14,
	TAG_SHIFT = 48
};

struct loads {
	unsigned count;
	uint64_t addresses[MOST_LOADS];
};

static inline uint64_t token(unsigned origin)
{
	return (uint64_t)(origin + 1) << TAG_SHIFT | 1ULL << (TAG_SHIFT - 1);
}

// Out of range for a real address.
static inline unsigned origin_of(uint64_t value)
{
	return (unsigned)(value >> TAG_SHIFT) - 1;
}

// 0 past the limit.
static inline uint64_t token_for_load(struct loads *loads, uint64_t address)
{
	if (loads->count == MOST_LOADS)
		return 0;
	loads->addresses[loads->count] = address;
	return token(FIRST_LOAD + loads->count++);
}

// From the values that the caller's registers have come to hold.
struct rule rule_from_tokens(const struct loads *loads, uint64_t sp, uint64_t pc,
			     const uint64_t kept[ARCH_KEPT]);
