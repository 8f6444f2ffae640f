#include "sampler/safe/loops/cycle.h"

#include "format/raw.h"
#include "sampler/safe/loops/peek.h"

#include <string.h>

enum {
	MOST_VISITS = 2 * CYCLE_MOST_STEPS, // the search also follows the ways out of the loop
	SLOTS = 2 * MOST_VISITS
};

// A search by breadth.
static struct {
	uint32_t count;
	struct visit {
		uint64_t pc;
		uint16_t from, slot;
	} visits[MOST_VISITS];
	uint16_t slots[SLOTS]; // a visit's index + 1
} search;

void cycle_decode(uint64_t pc, struct step *step)
{
	uint8_t code[STEP_LONGEST];
	if (peek(code, pc, sizeof code))
		arch_decode_step(code, pc, step);
	else
		*step = (struct step){.flow = STEP_STOP};
}

static void visit(uint64_t pc, uint32_t from)
{
	uint32_t slot = pc % SLOTS;
	for (; search.slots[slot]; slot = (slot + 1) % SLOTS)
		if (search.visits[search.slots[slot] - 1].pc == pc)
			return;
	if (search.count == MOST_VISITS)
		return;
	search.visits[search.count++] = (struct visit){pc, from, slot};
	search.slots[slot] = search.count;
}

static bool trace_back(struct cycle *cycle, uint32_t last)
{
	cycle->length = 1;
	for (uint32_t at = last; at; at = search.visits[at].from)
		cycle->length++;
	if (cycle->length > CYCLE_MOST_STEPS)
		return false;
	cycle->low = cycle->high = search.visits[0].pc;
	for (uint32_t at = last, i = cycle->length; i--; at = search.visits[at].from) {
		cycle->pcs[i] = search.visits[at].pc;
		cycle->low = MIN(cycle->low, cycle->pcs[i]);
		cycle->high = MAX(cycle->high, cycle->pcs[i]);
	}
	return true;
}

bool cycle_find(struct cycle *cycle, uint64_t pc)
{
	while (search.count)
		search.slots[search.visits[--search.count].slot] = 0;
	visit(pc, 0);
	for (uint32_t i = 0; i < search.count; i++) {
		struct step step;
		cycle_decode(search.visits[i].pc, &step);
		uint64_t next = search.visits[i].pc + step.size;
		bool goes_on = step.flow == STEP_NEXT || step.flow == STEP_BRANCH,
		     jumps = step.flow == STEP_BRANCH || step.flow == STEP_JUMP;
		if ((goes_on && next == pc) || (jumps && step.target == pc))
			return trace_back(cycle, i);
		if (goes_on)
			visit(next, i);
		if (jumps)
			visit(step.target, i);
	}
	return false;
}
