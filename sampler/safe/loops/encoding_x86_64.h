// The fields of an x86-64 instruction. Signal-safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The one that is part of a vector instruction's opcode.
enum prefix {
	PREFIX_NONE,
	PREFIX_66,
	PREFIX_F3,
	PREFIX_F2
};

// Registers have the numbers of the encoding.
struct encoding {
	uint8_t size, map, opcode, prefix;
	bool has_rex, is_vex, is_evex; // EVEX is VEX too
	bool is_wide, is_short;        // operands of 64 or of 16 bits
	bool broadcasts;
	uint8_t vector_bytes;
	bool has_modrm;
	uint8_t reg, rm, other; // without a ModRM byte, rm is the register in the opcode

	bool is_memory, is_relative;
	bool has_other_base; // a segment's, or addresses of 32 bits
	bool has_short_displacement;
	int8_t base, index; // -1 if there is none
	uint8_t vector_index, scale;
	uint8_t address; // for the caller
	int64_t displacement, immediate;
};

// False for an instruction that compiled loops do not hold. It reads 16 bytes at most.
bool encoding_read(struct encoding *code, const uint8_t *bytes);

static inline bool encoding_is_gather(const struct encoding *code)
{
	return code->map == 2 && (code->opcode >> 2 == 0x90 >> 2 || code->opcode >> 2 == 0xa0 >> 2);
}

// What a vector instruction does with the two operands of its ModRM byte.
struct vector_use {
	unsigned bytes; // of a memory operand
	bool writes_rm, writes_rcx;
	bool is_reg_general, is_rm_general;
	bool is_copy; // its result comes from one operand alone
};

struct vector_use encoding_vector_use(const struct encoding *code);
