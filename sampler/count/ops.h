// What copying needs to know of an instruction. Signal-safe, under the gate's lock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum op_kind {
	OP_PLAIN,
	OP_REPEATED, // rep movs, stos or lods
	// These end a block.
	OP_TRAP,
	OP_BRANCH,
	OP_ODD_BRANCH, // loop, jrcxz and xbegin, which have no opposite
	OP_JUMP,
	OP_CALL,
	OP_JUMP_INDIRECT,
	OP_CALL_INDIRECT,
	OP_RETURN,
	OP_SYSTEM_CALL,
};

enum {
	LONGEST_OP = 15,
	STATUS_FLAGS = 0x8d5
};

struct op {
	uint64_t pc;
	uint64_t target; // of a direct branch, or the address of a RIP-relative operand
	enum op_kind kind;
	uint8_t size;
	uint8_t offset_at; // where the distance to `target` is encoded; 0 if there is none
	uint8_t condition;
	uint16_t reads, overwrites; // flags
	bool is_nop, pushes_register;
	// The operand of an indirect branch.
	uint8_t modrm, sib, rex;
	bool has_fs;
	int32_t displacement;
	uint8_t pops; // bytes, for a return with an operand, which is taken for a jump
};

// False for what cannot run in a copy. At most `available` bytes are read.
bool op_decode(struct op *op, uint64_t pc, uint64_t available);

// Rewrites the instruction to take the address of its RIP-relative operand from a register that it
// does not otherwise use. Returns that register's encoding, or -1.
int op_rebase(const struct op *op, uint8_t rewritten[LONGEST_OP]);
