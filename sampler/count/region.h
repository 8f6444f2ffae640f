// The code that direct branches lead to from one address and that has no copy yet: mostly a
// function. It needs no unwind table, and decodes nothing that control cannot seem to reach.
// Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/ops.h"
#include "sampler/count/units.h"

enum {
	REGION_MOST_STEPS = 4096
};

struct step {
	struct op op;
	uint16_t live; // the flags that may be read from here on
	bool starts_block;
	bool is_join;                // it can be reached otherwise than from the instruction before
	uint16_t jumps_in, falls_in; // from within the region
	// In address order from the entry on, and then the blocks below it.
	struct step *next_block;

	// These are the copier's.
	uint8_t *code;
	bool is_placed;
	int claimed_by; // the counter of the one block that may lead to `code`, or NO_COUNTER
};

// Replaces the one region. False if not even its first instruction can be copied.
bool region_find(const struct unit *unit, uint64_t entry);
// NULL outside it.
struct step *region_step(uint64_t pc);

static inline uint64_t end_of(const struct step *step)
{
	return step->op.pc + step->op.size;
}

static inline struct step *next_in_block(const struct step *step)
{
	struct step *next = step->op.kind < OP_TRAP ? region_step(end_of(step)) : NULL;
	return next && !next->starts_block ? next : NULL;
}

uint32_t region_length(void);
// Whether control stays in it until a return or an indirect jump, with no call or trap on the way.
bool region_is_leaf(void);

// The flags that may be read from `pc` on, which may be outside the region.
uint16_t region_live_at(uint64_t pc);
// The same, with a look at the code there.
uint16_t region_peek_live_at(uint64_t pc);
// Whether the code there overwrites the 8 bytes below the stack pointer before it reads anything.
bool region_peek_pushes(uint64_t pc);
