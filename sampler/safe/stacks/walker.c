#include "sampler/safe/stacks/walker.h"

#include "sampler/safe/stacks/trampolines.h"

enum {
	PAGE = 4096
};

// Between a live stack pointer and the top of its stack, everything can be read.
static void enter_stack(struct walker *walker)
{
	uint64_t sp = walker->registers.value[ARCH_SP];
	bool own = sp > walker->extent.low + ARCH_RED_ZONE && sp < walker->extent.high;
	// The page below the stack pointer's may not exist yet, so the red zone stops there.
	uint64_t low = sp - ARCH_RED_ZONE < (sp & -PAGE) ? sp & -PAGE : sp - ARCH_RED_ZONE;
	walker->readable =
		own ? (struct stack_extent){low, walker->extent.high} : (struct stack_extent){0, 0};
}

static void load_context(struct walker *walker, const ucontext_t *context)
{
	arch_registers_from(&walker->registers, context);
	walker->known = (1ULL << ARCH_REGISTERS) - 1;
}

void walker_from_signal(struct walker *walker, struct stack_extent extent,
			const ucontext_t *context)
{
	walker->extent = extent;
	load_context(walker, context);
	enter_stack(walker);
	walker->frame = frames_find(walker->registers.pc);
	if (!walker->frame || walker->frame->module)
		return;
	// A trampoline has no unwind table, but the stack is as at the start of its target.
	uint64_t target = trampoline_target(walker->registers.pc);
	if (target)
		walker->frame = frames_find(walker->registers.pc = target);
}

void walker_from_registers(struct walker *walker, struct stack_extent extent)
{
	walker->extent = extent;
	walker->known = 1ULL << ARCH_SP;
	for (int i = 0; i < ARCH_KEPT; i++)
		walker->known |= 1ULL << arch_kept[i];
	enter_stack(walker);
	walker->frame = frames_find(walker->registers.pc);
}

// A fibre's or a signal handler's stack has no known bounds, so the kernel is asked.
static bool probe(struct walker *walker, uint64_t address)
{
	if (!sys_readable(address, sizeof address))
		return false;
	if (walker->readable.high != walker->extent.high)
		walker->readable = (struct stack_extent){address & -PAGE, (address & -PAGE) + PAGE};
	return true;
}

static inline bool follow(struct walker *walker, struct recipe recipe, uint64_t caller_sp,
			  uint64_t *value)
{
	if (recipe.kind == RECIPE_UNKNOWN ||
	    (recipe.base != BASE_CALLER_SP && !(walker->known >> recipe.base & 1)))
		return false;
	uint64_t address =
		recipe.offset +
		(recipe.base == BASE_CALLER_SP ? caller_sp : walker->registers.value[recipe.base]);
	if (recipe.kind == RECIPE_SUM) {
		*value = address;
		return true;
	}
	if (address % sizeof address ||
	    ((address < walker->readable.low || address >= walker->readable.high) &&
	     !probe(walker, address)))
		return false;
	*value = *(const uint64_t *)address;
	return true;
}

static enum walk step_over_signal(struct walker *walker)
{
	uint64_t context = walker->registers.value[ARCH_SP] + ARCH_SIGNAL_CONTEXT_OFFSET;
	if (!sys_readable(context, offsetof(ucontext_t, uc_mcontext) + sizeof(mcontext_t)))
		return WALK_BROKEN;
	load_context(walker, (const ucontext_t *)context);
	if (sys_readable(walker->registers.value[ARCH_SP], 1))
		enter_stack(walker);
	walker->frame = frames_find(walker->registers.pc);
	return walker->frame ? WALK_ON : WALK_BROKEN;
}

enum walk walker_step(struct walker *walker)
{
	struct frame *frame = walker->frame;
	const struct rule *rule = &frame->rule;
	if (rule->kind != RULE_STEP) {
		if (rule->kind == RULE_SIGNAL)
			return step_over_signal(walker);
		return rule->kind == RULE_OUTERMOST ? WALK_COMPLETE : WALK_BROKEN;
	}
	uint64_t sp, pc, kept[ARCH_KEPT] = {0}, known = 1ULL << ARCH_SP;
	if (!follow(walker, rule->sp, 0, &sp))
		return WALK_BROKEN;
	sp += rule->sp_addend;
	if (sp < walker->registers.value[ARCH_SP] || !follow(walker, rule->pc, sp, &pc))
		return WALK_BROKEN;
	for (int i = 0; i < ARCH_KEPT; i++)
		known |= (uint64_t)follow(walker, rule->kept[i], sp, &kept[i]) << arch_kept[i];

	for (int i = 0; i < ARCH_KEPT; i++)
		walker->registers.value[arch_kept[i]] = kept[i];
	walker->registers.value[ARCH_SP] = sp;
	walker->known = known;
	pc = arch_code_address(pc) - 1;
	struct frame *caller = LOAD(frame->caller);
	if (!frame_is_at(caller, pc)) {
		caller = frames_find(pc);
		if (!caller || !caller->module)
			return WALK_BROKEN;
		STORE(frame->caller, caller);
	}
	walker->frame = caller;
	return WALK_ON;
}
