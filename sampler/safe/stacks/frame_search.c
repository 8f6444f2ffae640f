#include "sampler/safe/stacks/frame_search.h"

#include "format/raw.h"

enum {
	LARGEST_FRAME = 64 << 10,
	FRAME_ALIGNMENT = 16
};

static bool is_code(uint64_t pc)
{
	for (uint32_t i = 0, count = modules_count(); i < count; i++)
		if (pc >= modules_at(i)->code_start && pc < modules_at(i)->code_end)
			return true;
	return false;
}

// As arch_call_target, but through the PLT.
static uint64_t callee_of(uint64_t return_address)
{
	uint8_t code[MAX(ARCH_CODE_BEFORE, 16)];
	if (!sys_copy(code, return_address - sizeof code, sizeof code))
		return 0;
	uint64_t callee = arch_call_target(return_address, code + sizeof code), slot;
	if (sys_copy(code, callee, sizeof code) && (slot = arch_plt_slot(callee, code)))
		sys_copy(&callee, slot, sizeof callee);
	return callee;
}

static bool leads_to_start(struct walker *walker, uint64_t pc)
{
	walker->frame = frames_find(pc);
	enum walk walk = walker->frame ? WALK_ON : WALK_BROKEN;
	for (int depth = 0; walk == WALK_ON && depth < RAW_MAX_DEPTH; depth++)
		walk = walker_step(walker);
	return walk == WALK_COMPLETE;
}

// Stacks also hold return addresses of calls that have ended, and of callers further out. So a
// return address counts if it follows a call of this very function. One that follows a call through
// a pointer counts only if no other return address before it leads to the thread's start.
static uint64_t find_base(const struct walker *walker, unsigned base)
{
	uint64_t sp = walker->registers.value[ARCH_SP];
	uint64_t function = walker->frame->pc - walker->frame->rule.offset_in_function;
	struct walker trial = *walker;
	bool has_rival = false;
	for (uint64_t value = sp & -FRAME_ALIGNMENT; value < sp + LARGEST_FRAME;
	     value += FRAME_ALIGNMENT) {
		trial.frame = walker->frame;
		trial.registers = walker->registers;
		trial.registers.value[base] = value;
		trial.known = walker->known | 1ULL << base;
		uint64_t pc = walker_unwind(&trial), callee = is_code(pc) ? callee_of(pc + 1) : 0;
		if (!callee || (has_rival && callee != function) || !leads_to_start(&trial, pc))
			continue;
		if (callee == function || callee == UINT64_MAX)
			return value;
		has_rival = true;
	}
	return 0;
}

bool frame_search_base(struct walker *walker)
{
	static bool is_searching; // only the helper thread searches
	unsigned base = walker->frame->rule.sp.base;
	if (is_searching || base >= ARCH_REGISTERS || walker->known >> base & 1)
		return false;
	is_searching = true;
	uint64_t value = find_base(walker, base);
	is_searching = false;
	walker->readable = (struct stack_extent){0, 0}; // the trials have used its copy
	walker->registers.value[base] = value;
	walker->known |= (uint64_t)(value != 0) << base;
	return value;
}
