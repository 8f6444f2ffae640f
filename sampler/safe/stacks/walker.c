#include "sampler/safe/stacks/walker.h"

#include "sampler/safe/stacks/frame_search.h"
#include "sampler/safe/stacks/trampolines.h"

// Between a live stack pointer and the top of its stack, everything can be read.
static void enter_stack(struct walker *walker)
{
	uint64_t sp = walker->registers.value[ARCH_SP];
	bool own = sp > walker->extent.low + ARCH_RED_ZONE && sp < walker->extent.high;
	// The page below the stack pointer's may not exist yet, so the red zone stops there.
	uint64_t low = MAX(sp - ARCH_RED_ZONE, sp & -SMALLEST_PAGE);
	walker->readable =
		own ? (struct stack_extent){low, walker->extent.high} : (struct stack_extent){0, 0};
}

static void load_context(struct walker *walker, const ucontext_t *context)
{
	arch_registers_from(&walker->registers, context);
	walker->known = (1ULL << ARCH_REGISTERS) - 1;
	walker->is_interrupted = true;
}

void walker_from_signal(struct walker *walker, struct stack_extent extent,
			const ucontext_t *context)
{
	walker->extent = extent;
	walker->copy = NULL;
	walker->shift = 0;
	load_context(walker, context);
	enter_stack(walker);
	walker->frame = frames_find(walker->registers.pc);
	if (!walker->frame || walker->frame->module)
		return;
	// A trampoline has no unwind table, but the stack is as at the start of its target.
	uint64_t target = trampoline_target(walker->registers.pc);
	walker->frame = target ? frames_find(walker->registers.pc = target)
			       : frames_find_generated(walker->registers.pc);
}

void walker_from_registers(struct walker *walker, struct stack_extent extent)
{
	walker->extent = extent;
	walker->copy = NULL;
	walker->shift = 0;
	walker->is_interrupted = false;
	walker->known = 1ULL << ARCH_SP;
	for (int i = 0; i < ARCH_KEPT; i++)
		walker->known |= 1ULL << arch_kept[i];
	enter_stack(walker);
	walker->frame = frames_find(walker->registers.pc);
}

void walker_use_copy(struct walker *walker, struct stack_copy *copy)
{
	walker->copy = copy;
	walker->extent = walker->readable = (struct stack_extent){0, 0};
}

// A fibre's or a signal handler's stack has no known bounds, so the kernel is asked.
static bool probe(struct walker *walker, uint64_t address)
{
	if (walker->copy) {
		uint64_t page = address & -SMALLEST_PAGE;
		bool is_copied = sys_copy(walker->copy->bytes, page, SMALLEST_PAGE);
		walker->readable =
			(struct stack_extent){page, is_copied ? page + SMALLEST_PAGE : page};
		walker->shift = (uint64_t)walker->copy->bytes - page;
		return is_copied;
	}
	if (!sys_readable(address, sizeof address))
		return false;
	if (walker->readable.high != walker->extent.high)
		walker->readable = (struct stack_extent){
			address & -SMALLEST_PAGE, (address & -SMALLEST_PAGE) + SMALLEST_PAGE};
	return true;
}

static inline uint64_t address_of(const struct walker *walker, struct recipe recipe,
				  uint64_t caller_sp)
{
	return recipe.offset +
	       (recipe.base == BASE_CALLER_SP ? caller_sp : walker->registers.value[recipe.base]);
}

static inline bool follow(struct walker *walker, struct recipe recipe, uint64_t caller_sp,
			  uint64_t *value)
{
	if (recipe.kind == RECIPE_UNKNOWN ||
	    (recipe.base != BASE_CALLER_SP && !(walker->known >> recipe.base & 1)))
		return false;
	uint64_t address = address_of(walker, recipe, caller_sp);
	if (recipe.kind == RECIPE_SUM) {
		*value = address;
		return true;
	}
	if (address % sizeof address ||
	    ((address < walker->readable.low || address >= walker->readable.high) &&
	     !probe(walker, address)))
		return false;
	*value = *(const uint64_t *)(address + walker->shift);
	return true;
}

static enum walk step_over_signal(struct walker *walker)
{
	uint64_t context = walker->registers.value[ARCH_SP] + ARCH_SIGNAL_CONTEXT_OFFSET;
	size_t size = offsetof(ucontext_t, uc_mcontext) + sizeof(mcontext_t);
	if (walker->copy ? !sys_copy(walker->copy->bytes, context, MIN(size, SMALLEST_PAGE))
			 : !sys_readable(context, size))
		return WALK_BROKEN;
	load_context(walker, walker->copy ? (void *)walker->copy->bytes : (void *)context);
	walker->return_slot = 0;
	if (walker->copy || sys_readable(walker->registers.value[ARCH_SP], 1))
		enter_stack(walker);
	walker->frame = frames_find(walker->registers.pc);
	return walker->frame ? WALK_ON : WALK_BROKEN;
}

static inline __attribute__((always_inline)) uint64_t unwind(struct walker *walker)
{
	const struct rule *rule = &walker->frame->rule;
	uint64_t sp, pc, kept[ARCH_KEPT] = {0}, known = 1ULL << ARCH_SP;
	if (!follow(walker, rule->sp, 0, &sp))
		return 0;
	sp += rule->sp_addend;
	if (sp < walker->registers.value[ARCH_SP] || !follow(walker, rule->pc, sp, &pc))
		return 0;
	walker->return_slot = rule->pc.kind == RECIPE_LOAD ? address_of(walker, rule->pc, sp) : 0;
	for (int i = 0; i < ARCH_KEPT; i++)
		known |= (uint64_t)follow(walker, rule->kept[i], sp, &kept[i]) << arch_kept[i];

	for (int i = 0; i < ARCH_KEPT; i++)
		walker->registers.value[arch_kept[i]] = kept[i];
	walker->registers.value[ARCH_SP] = sp;
	walker->known = known;
	walker->is_interrupted = false;
	return pc ? arch_code_address(pc) - 1 : 0;
}

uint64_t walker_unwind(struct walker *walker)
{
	return unwind(walker);
}

enum walk walker_step(struct walker *walker)
{
	struct frame *frame = walker->frame;
	if (LOAD(frame->rule.kind) == RULE_TO_DERIVE)
		frame_search_rule(walker);
	if (frame->rule.kind != RULE_STEP) {
		if (frame->rule.kind == RULE_SIGNAL)
			return step_over_signal(walker);
		return frame->rule.kind == RULE_OUTERMOST ? WALK_COMPLETE : WALK_BROKEN;
	}
	uint64_t pc = unwind(walker);
	if (!pc && walker->copy && frame_search_base(walker))
		pc = unwind(walker);
	if (!pc)
		return WALK_BROKEN;
	struct frame *caller = LOAD(frame->caller);
	if (!frame_is_at(caller, pc)) {
		caller = frames_find(pc);
		if (!caller || !caller->module ||
		    (frame->rule.is_derived && !frame_follows_call(caller)))
			return WALK_BROKEN;
		STORE(frame->caller, caller);
	}
	walker->frame = caller;
	return WALK_ON;
}
