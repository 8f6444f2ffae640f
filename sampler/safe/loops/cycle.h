// The shortest way from an instruction back to itself, which is a trip of its innermost loop. Only
// for the helper thread.
#pragma once

#include "sampler/safe/loops/steps.h"

enum {
	CYCLE_MOST_STEPS = 2048
};

struct cycle {
	uint32_t length;
	uint64_t low, high; // of its instructions' addresses
	uint64_t pcs[CYCLE_MOST_STEPS];
};

// False if the code is in no loop, or in too large a one.
bool cycle_find(struct cycle *cycle, uint64_t pc);
void cycle_decode(uint64_t pc, struct step *step);
