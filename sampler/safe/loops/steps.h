// What an instruction does to addresses, in the few actions that replays and unwinding need. The
// program gets no disassembler loaded into it, so these decoders know only what address arithmetic
// is made of. Signal-safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// General registers have their numbers from DWARF.
enum {
	STEP_FIRST_VECTOR = 32, // known only where they hold a general register's value
	STEP_FIRST_SCRATCH = 64,
	STEP_RETURN_ADDRESS = STEP_FIRST_SCRATCH, // after the actions of a return
	STEP_ZERO = STEP_FIRST_SCRATCH + 4,       // reads as 0, and forgets what is written to it
	STEP_SCRATCH_VECTOR,
	STEP_REGISTERS,
	STEP_LONGEST = 16, // bytes that a decoder may read
	STEP_ACTIONS = 10,
};

// Unless said otherwise: to = first OP (second + constant), cut to `bytes` and filled with zeros.
enum action_kind {
	ACTION_ADD,
	ACTION_SUBTRACT,
	ACTION_MULTIPLY,
	ACTION_AND,
	ACTION_OR,
	ACTION_XOR,
	ACTION_LEFT,
	ACTION_RIGHT,
	ACTION_RIGHT_SIGNED,
	ACTION_EXTEND,  // to = the low `bytes` of first, with their sign
	ACTION_UNKNOWN, // to = something that depends on first and second
	// At the address second + constant. A vector register there stands for a gather's
	// addresses.
	ACTION_LOAD,  // to = the `bytes` there
	ACTION_STORE, // of first
	// The flags now tell how first - (second + constant) compares with 0, in `bytes`. Whatever
	// else changes the flags needs no action.
	ACTION_COMPARE,
};

struct action {
	uint8_t kind, to, first, second;
	uint16_t bytes;
	int64_t constant;
};

enum step_flow {
	STEP_NEXT,   // also a call
	STEP_BRANCH, // to its target or to the next
	STEP_JUMP,
	STEP_STOP, // a return, a jump through a register, a trap, or no known instruction
};

struct step {
	uint64_t target;
	uint8_t size, flow;
	bool is_call; // the registers that the calling convention does not keep become unknown
	bool is_return;
	uint8_t action_count;
	struct action actions[STEP_ACTIONS];
};

static inline void step_add(struct step *step, struct action action)
{
	step->actions[step->action_count++] = action;
}

// `code` is a copy of STEP_LONGEST bytes from `pc`.
void step_decode_x86_64(const uint8_t *code, uint64_t pc, struct step *step);
// `vector_bytes` is the length of SVE's vectors.
void step_decode_aarch64(const uint8_t *code, uint64_t pc, unsigned vector_bytes,
			 struct step *step);
