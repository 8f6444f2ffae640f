// All that depends on the instruction set. For a machine other than x86-64 and AArch64, code has
// no instructions, and so no loops or disassembly.
#pragma once

#include "symbolize/elf/elf_file.h"
#include "symbolize/instructions/operation.h"

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_BRANCH, // to its target or to the next instruction
	FLOW_JUMP,
	FLOW_RETURN,
	FLOW_TRAP,
};

// Where an indirect jump seems to find its targets.
struct jump_table {
	uint64_t address; // 0 if unknown
	uint64_t base;    // a target is base + (entry << shift)
	uint32_t count;   // 0 if unknown
	uint8_t entry_size, shift;
	bool is_signed;
};

struct instruction {
	uint64_t address;
	uint64_t target; // of a direct call, branch or jump; else 0
	uint64_t slot;   // the fixed address from which an indirect one reads its target; else 0
	struct jump_table table;
	enum flow flow;
	uint8_t size;
	bool is_padding;
	bool is_copy; // only fills a register from another, a constant or the stack
};

// Why the machine's code has flow but no operations or text here, with the cure; NULL if it has
// all.
const char *decode_problem(int machine);

// The instructions from `start` to `end`, as struct instruction. The caller frees the array.
GArray *decode_range(const struct elf_file *file, uint64_t start, uint64_t end);
// False unless a call ends just before `end`.
bool decode_call_before(const struct elf_file *file, uint64_t end, struct instruction *call);
// False if there is no instruction, or no decoder for it.
bool decode_operation(const struct elf_file *file, uint64_t address, struct operation *operation);
// Appends the instruction in its maker's syntax.
void decode_format(const struct elf_file *file, const struct instruction *instruction,
		   GString *text);

// Calls `visit` for the places in the code that may load an address or go to it. It is quick
// because it does not decode, so some are false: `visit` must know the addresses that it wants.
void decode_references(const struct elf_file *file,
		       void (*visit)(uint64_t place, uint64_t address, void *data), void *data);
