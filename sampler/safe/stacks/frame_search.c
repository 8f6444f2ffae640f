#include "sampler/safe/stacks/frame_search.h"

#include "format/raw.h"
#include "sampler/safe/stacks/derived_rules.h"

enum {
	LARGEST_FRAME = 64 << 10,
	FRAME_ALIGNMENT = 16,
	MOST_GUESSES = 8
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

bool frame_follows_call(const struct frame *frame)
{
	return callee_of(frame->pc + 1) || frame->rule.kind == RULE_SIGNAL;
}

// What the call before the rule's return address has called, as for callee_of.
static uint64_t callee_by_rule(const struct walker *walker, struct rule rule)
{
	struct frame frame = {.rule = rule};
	struct walker trial = *walker;
	trial.frame = &frame;
	uint64_t pc = rule.kind == RULE_STEP ? walker_unwind(&trial) : 0;
	return pc ? callee_of(pc + 1) : 0;
}

// Each return address on the stack names a function, which may be the frame's own. So does the
// pointer through which the C library has called main or a thread's routine.
static struct rule find_start(const struct walker *walker)
{
	const struct frame *frame = walker->frame;
	uint64_t sp = walker->registers.value[ARCH_SP] & -sizeof sp, words[64];
	for (uint64_t slot = sp, guesses = 0; slot < sp + LARGEST_FRAME && guesses < MOST_GUESSES;
	     slot += sizeof slot) {
		if ((slot == sp || slot % sizeof words == 0) &&
		    !sys_copy(words, slot & -sizeof words, sizeof words))
			break;
		uint64_t pc = arch_code_address(words[slot % sizeof words / sizeof slot]);
		if (!is_code(pc))
			continue;
		uint64_t called = callee_of(pc),
			 start = called && called != UINT64_MAX ? called : pc;
		if (start < frame->module->code_start || start > frame->pc)
			continue;
		struct rule rule = derive_from_start(frame, walker->is_interrupted, start);
		if (callee_by_rule(walker, rule) == (start == pc ? UINT64_MAX : start))
			return rule;
		guesses++;
	}
	return (struct rule){.kind = RULE_NONE};
}

static void *derive(uint64_t argument)
{
	const struct walker *walker = (const struct walker *)argument;
	struct frame *frame = walker->frame;
	if (frame->rule.kind != RULE_TO_DERIVE)
		return frame;
	struct rule rule = derive_from_return(frame, walker->is_interrupted);
	if (rule.kind != RULE_STEP)
		rule = find_start(walker);
	// Other threads go by the kind, so that comes last.
	uint8_t kind = rule.kind;
	rule.kind = RULE_TO_DERIVE;
	rule.is_derived = true;
	frame->rule = rule;
	STORE(frame->rule.kind, kind);
	return frame;
}

void frame_search_rule(struct walker *walker)
{
	frames_learn_by(derive, (uint64_t)walker);
	if (walker->copy) // the trials have used it
		walker->readable = (struct stack_extent){0, 0};
}
