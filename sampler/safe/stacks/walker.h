// Walks a stack by the learned rules. Once they are known it makes no system call, unless the
// stack is not the thread's own. Every read is checked: rules can be wrong. Signal-safe.
#pragma once

#include "sampler/safe/stacks/frames.h"

// Where the thread's own stack may reach.
struct stack_extent {
	uint64_t low, high;
};

// Another thread's stack is read through this, as that thread may end and take its stack with it.
struct stack_copy {
	_Alignas(16) char bytes[4096];
};

struct walker {
	struct frame *frame; // the current one; NULL if the first could not be learned
	struct registers registers;
	uint64_t known; // a bit for each register, and for BASE_CALLER_SP
	struct stack_extent extent, readable;
	bool is_interrupted;     // its frame is at the start of an instruction, and not in a call
	struct stack_copy *copy; // or NULL
	uint64_t shift;          // from a readable address to its copy
	uint64_t return_slot;    // where the last step read its return address; 0 if not in memory
};

enum walk {
	WALK_ON,
	WALK_COMPLETE,
	WALK_BROKEN
};

void walker_from_signal(struct walker *walker, struct stack_extent extent,
			const ucontext_t *context);
void walker_from_registers(struct walker *walker, struct stack_extent extent);
// Makes a walker that has just been started read through a copy.
void walker_use_copy(struct walker *walker, struct stack_copy *copy);

// Starts in the calling function, which must not return during the walk.
static inline __attribute__((always_inline)) void walker_from_here(struct walker *walker,
								   struct stack_extent extent)
{
	arch_registers_here(&walker->registers);
	walker_from_registers(walker, extent);
}

enum walk walker_step(struct walker *walker);
// The first half of a step by a RULE_STEP: moves the registers to the caller, and returns its
// address as in `struct frame`, or 0.
uint64_t walker_unwind(struct walker *walker);

// A step for a frame of fixed size on the thread's own stack, which needs only the stack pointer.
// Returns the caller's address as in `struct frame`, or 0 if it takes a walker.
static inline uint64_t walker_hop(const struct frame *frame, uint64_t *sp,
				  struct stack_extent extent)
{
	const struct rule *rule = &frame->rule;
	if (rule->kind != RULE_STEP || rule->sp.kind != RECIPE_SUM || rule->sp.base != ARCH_SP ||
	    rule->pc.kind != RECIPE_LOAD || rule->pc.base != ARCH_SP)
		return 0;
	uint64_t slot = *sp + rule->pc.offset, caller_sp = *sp + rule->sp.offset;
	if (*sp < extent.low || slot < *sp || slot >= caller_sp || caller_sp > extent.high ||
	    slot % sizeof slot)
		return 0;
	*sp = caller_sp;
	return arch_code_address(*(const uint64_t *)slot) - 1;
}
