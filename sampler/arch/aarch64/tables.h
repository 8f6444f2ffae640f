// What AArch64's unwind tables lack, and what they hold that libunwind cannot read. For rule.c.
#pragma once

#include "sampler/safe/stacks/rule.h"

// The start of libunwind's record of a function, which it has not changed since 0.99.
struct arch_frame_program {
	unw_word_t common_start, common_end, start, end;
};

static inline size_t arch_skip_number(const uint8_t *bytes, size_t at, size_t size, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; at < size; shift += 7) {
		*value |= (uint64_t)(bytes[at] & 0x7f) << shift % 64;
		if (bytes[at++] < 0x80)
			break;
	}
	return at;
}

static _Alignas(unw_word_t) uint8_t arch_amended[32 << 10];

// What lies there changes with each function.
static inline bool arch_is_amended(uint64_t address)
{
	return address - (uint64_t)arch_amended < sizeof arch_amended;
}

// libunwind before 1.7 gives up at the opcode that says that the return address is signed. We strip
// every return address anyway, so it gets a copy of the function's program without that opcode.
static inline void arch_amend_tables(unw_proc_info_t *info)
{
	enum {
		NOP = 0,
		NEGATE_RA_STATE = 0x2d
	};
	// By DW_CFA opcode: so many bytes, n for a LEB128 number, b for a block with its length.
	static const char operands[0x40][3] = {
		[0x01] = "8",  [0x02] = "1", [0x03] = "2",  [0x04] = "4",  [0x05] = "nn",
		[0x06] = "n",  [0x07] = "n", [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn",
		[0x0d] = "n",  [0x0e] = "n", [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn",
		[0x12] = "nn", [0x13] = "n", [0x14] = "nn", [0x15] = "nn", [0x16] = "nb",
		[0x2e] = "n",  [0x2f] = "nn"};
	uint8_t *copy = arch_amended;
	struct arch_frame_program *program = info->unwind_info;
	size_t size = program ? program->end - program->start : 0;
	if (!size || size > sizeof arch_amended || !sys_copy(copy, program->start, size))
		return;
	for (size_t at = 0; at < size;) {
		if (copy[at] == NEGATE_RA_STATE)
			copy[at] = NOP;
		uint8_t opcode = copy[at++];
		const char *operand = opcode < 0x40      ? operands[opcode]
				      : opcode >> 6 == 2 ? "n"
							 : "";
		for (uint64_t value; *operand; operand++) {
			if (*operand == 'n' || *operand == 'b')
				at = arch_skip_number(copy, at, size, &value);
			else
				at += (size_t)(*operand - '0');
			if (*operand == 'b')
				at += value < size ? value : size;
		}
	}
	program->start = (unw_word_t)copy;
	program->end = program->start + size;
}

// For code that calls nothing, and has moved the stack pointer down by `frame_size`.
static inline struct rule arch_leaf_rule(int frame_size)
{
	return (struct rule){.kind = RULE_STEP,
			     .sp = {frame_size, ARCH_SP, RECIPE_SUM},
			     .pc = {0, ARCH_LR, RECIPE_SUM},
			     .kept = {{0, ARCH_FP, RECIPE_SUM}}};
}

// 0, which is no instruction, if it cannot be read.
static inline uint32_t arch_instruction_at(uint64_t address)
{
	uint32_t instruction = 0;
	return sys_copy(&instruction, address, sizeof instruction) ? instruction : 0;
}

// Whose row of the table to use. A landing pad changes no register, and the table of glibc's lazy
// binder tells only after it where the PLT has put the return address.
static inline uint64_t arch_table_address(uint64_t pc)
{
	uint32_t code = pc % sizeof code ? 0 : arch_instruction_at(pc);
	bool is_pad = code == 0xd503245f || code == 0xd503201f; // bti c, or the nop in its place
	return is_pad ? pc + sizeof code : pc;
}

// The linker's stubs, in the PLT and for far branches, put an address in x16 or x17 and go there.
static inline struct rule arch_stub_rule(uint64_t pc)
{
	const uint32_t push_x16_x30 = 0xa9bf7bf0; // in the first stub, which binds the others
	for (uint64_t at = pc; at < pc + 6 * sizeof(uint32_t); at += sizeof(uint32_t)) {
		uint32_t code = arch_instruction_at(at);
		if ((code & 0xffffffdf) == 0xd61f0200) { // br x16 or x17
			uint64_t push = at - 4 * sizeof(uint32_t);
			return arch_leaf_rule(
				pc > push && arch_instruction_at(push) == push_x16_x30 ? 16 : 0);
		}
		bool is_hint = (code & 0xfffff01f) == 0xd503201f;
		bool finds_address = (code & 0x9f00001e) == 0x90000010 || // adrp
				     (code & 0xffc003de) == 0xf9400210 || // ldr
				     (code & 0xffc003de) == 0x91000210;   // add
		if (!is_hint && !finds_address && code != push_x16_x30)
			break;
	}
	return (struct rule){.kind = RULE_TO_DERIVE};
}

// libunwind would trust the link register anywhere, although any call overwrites it.
static inline struct rule arch_rule_without_tables(uint64_t pc)
{
	if (pc % sizeof(uint32_t)) // a return address less one
		return (struct rule){.kind = RULE_TO_DERIVE};
	if (rule_is_signal_return(pc) || rule_is_signal_return(pc - sizeof(uint32_t)))
		return (struct rule){.kind = RULE_SIGNAL};
	return arch_stub_rule(pc);
}
