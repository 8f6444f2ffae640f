// What one execution of an instruction does, by the rules of docs/counting-rules.md.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct operation {
	uint64_t target;         // of a direct call, branch or jump; else 0
	uint16_t loaded, stored; // bytes; of one element if it repeats
	uint16_t vector_bits;    // 0 unless its flops are done on several lanes
	uint8_t size;
	uint8_t flops, divides, roots;
	uint8_t precision;       // of its flops, in bits
	bool repeats;            // a `rep movs`, `stos` or `lods`
	bool is_call, is_branch; // a branch is conditional
};

// False if the bytes start with no x86-64 instruction.
bool operation_decode(const uint8_t *bytes, size_t size, uint64_t address,
		      struct operation *operation);
