// What one execution of an instruction does, by the rules of docs/counting-rules.md.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What it does to the values that go through it, as far as its latency depends on that.
enum operation_kind {
	OPERATION_OTHER,
	OPERATION_MOVE,    // copies, loads, stores or rearranges bits
	OPERATION_ADD,     // in floating point, as are the next four; also a subtraction
	OPERATION_EXTREME, // a minimum or maximum
	OPERATION_MULTIPLY,
	OPERATION_FUSED,
	OPERATION_DIVIDE, // or a square root
	OPERATION_INTEGER_MULTIPLY,
	OPERATION_INTEGER_DIVIDE,
	OPERATION_KINDS,
};

// In a set of registers, general ones have the bit of their DWARF number.
enum {
	OPERATION_FIRST_VECTOR = 32
};
static const uint64_t OPERATION_VECTORS = ~0ULL << OPERATION_FIRST_VECTOR;

struct operation {
	uint64_t target; // of a direct call, branch or jump; else 0
	// Registers. An idiom for zero reads none, and the part of a register that is only carried
	// over does not count as read.
	uint64_t reads, writes;
	uint64_t addends;       // of `reads`, those that are added to the result as they are
	uint64_t address_reads; // for the address of its memory operand
	uint64_t advances; // the base that an AArch64 load or store moves on; not among `writes`
	uint16_t loaded, stored; // bytes; of one element if it repeats
	uint16_t vector_bits;    // 0 unless its flops are done on several lanes
	uint8_t size;
	uint8_t flops, divides, roots;
	uint8_t precision; // of its flops, in bits
	// Bytes of each number in what it reads and in what it writes; 0 where it only handles a
	// vector's bits.
	uint8_t read_element, written_element;
	uint8_t kind;            // enum operation_kind
	bool repeats;            // a `rep movs`, `stos` or `lods`
	bool is_call, is_branch; // a branch is conditional
};

// False if the bytes start with no x86-64 instruction.
bool operation_decode_x86_64(const uint8_t *bytes, size_t size, uint64_t address,
			     struct operation *operation);
// From LLVM's text, which leaves `size`, `target`, `is_call` and `is_branch` to the caller.
// `vector_bits` is the length of SVE's vectors. False if its work cannot be told.
bool operation_parse_aarch64(const char *text, int vector_bits, struct operation *operation);
