#include "sampler/count/region.h"

enum {
	WINDOW = 1 << 16,
	PAGE = 4096,
	LONGEST_PEEK = 12
};

static struct {
	const struct unit *unit;
	uint64_t base;
	uint64_t readable_page;
	uint32_t count;
	struct step steps[REGION_MOST_STEPS];
	uint16_t numbers[WINDOW]; // by address from the base: a step + 1
} region;

struct step *region_step(uint64_t pc)
{
	uint16_t number = pc - region.base < WINDOW ? region.numbers[pc - region.base] : 0;
	return number ? &region.steps[number - 1] : NULL;
}

// What follows a call that never returns may be anything, also a hole between two segments.
static bool is_readable(uint64_t address)
{
	if (address / PAGE != region.readable_page && !sys_readable(address, 1))
		return false;
	region.readable_page = address / PAGE;
	return true;
}

static bool decode(struct op *op, uint64_t pc)
{
	if (!unit_may_copy(region.unit, pc, 1) || !is_readable(pc))
		return false;
	uint64_t available = is_readable(pc + LONGEST_OP - 1) ? LONGEST_OP : PAGE - pc % PAGE;
	return op_decode(op, pc, available) && unit_may_copy(region.unit, pc, op->size);
}

static struct step *add_step(uint64_t pc)
{
	struct step *step = &region.steps[region.count];
	if (pc - region.base >= WINDOW || region.count == REGION_MOST_STEPS)
		return NULL;
	*step = (struct step){0};
	if (!decode(&step->op, pc))
		return NULL;
	region.numbers[pc - region.base] = ++region.count;
	return step;
}

static bool falls_through(enum op_kind kind)
{
	return kind != OP_JUMP && kind != OP_JUMP_INDIRECT && kind != OP_RETURN && kind != OP_TRAP;
}

static bool jumps_directly(enum op_kind kind)
{
	return kind == OP_BRANCH || kind == OP_ODD_BRANCH || kind == OP_JUMP;
}

static void follow(uint64_t pc)
{
	for (bool is_join = true, starts_block = true;; is_join = false) {
		struct step *step = region_step(pc);
		if (step) {
			step->is_join = step->starts_block = true;
			return;
		}
		if ((starts_block && unit_code(region.unit, pc, WAY_BRANCH)) ||
		    !(step = add_step(pc)))
			return;
		step->is_join = is_join;
		step->starts_block = starts_block;
		if (!falls_through(step->op.kind))
			return;
		starts_block = step->op.kind >= OP_TRAP;
		pc += step->op.size;
	}
}

uint32_t region_length(void)
{
	return region.count;
}

bool region_is_leaf(void)
{
	for (uint32_t i = 0; i < region.count; i++) {
		const struct op *op = &region.steps[i].op;
		if (op->kind == OP_TRAP || op->kind == OP_CALL || op->kind == OP_CALL_INDIRECT ||
		    op->kind == OP_SYSTEM_CALL ||
		    (falls_through(op->kind) && !region_step(op->pc + op->size)) ||
		    (jumps_directly(op->kind) && !region_step(op->target)))
			return false;
	}
	return true;
}

uint16_t region_live_at(uint64_t pc)
{
	const struct step *step = region_step(pc);
	return step ? step->live : STATUS_FLAGS;
}

// Nothing is assumed of a callee or of an indirect branch's target: hand-written code passes flags.
static uint16_t live_after(const struct op *op)
{
	uint16_t next = region_live_at(op->pc + op->size);
	if (op->kind < OP_TRAP)
		return next;
	if (!jumps_directly(op->kind))
		return STATUS_FLAGS;
	return region_live_at(op->target) | (op->kind == OP_JUMP ? 0 : next);
}

static void find_live_flags(void)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (struct step *step = region.steps + region.count; step-- > region.steps;) {
			uint16_t live =
				step->op.reads | (live_after(&step->op) & ~step->op.overwrites);
			changed |= live != step->live;
			step->live = live;
		}
	}
}

uint16_t region_peek_live_at(uint64_t pc)
{
	uint16_t unknown = STATUS_FLAGS;
	struct op op;
	for (int i = 0; unknown && i < LONGEST_PEEK && decode(&op, pc); i++) {
		if (op.reads & unknown ||
		    (op.kind >= OP_TRAP && op.kind != OP_JUMP && op.kind != OP_CALL))
			break;
		unknown &= ~op.overwrites;
		pc = op.kind >= OP_TRAP ? op.target : pc + op.size;
	}
	return unknown;
}

bool region_peek_pushes(uint64_t pc)
{
	struct op op;
	return decode(&op, pc) && (!op.is_nop || decode(&op, pc + op.size)) && op.pushes_register;
}

static void count_ways_in(void)
{
	for (uint32_t i = 0; i < region.count; i++) {
		const struct op *op = &region.steps[i].op;
		struct step *next = region_step(op->pc + op->size),
			    *target = region_step(op->target);
		if (next && falls_through(op->kind))
			next->falls_in++;
		if (target && jumps_directly(op->kind))
			target->jumps_in++;
	}
}

// They were found in runs of rising addresses, so each mostly goes right after the last.
static void chain_blocks(uint64_t entry)
{
	struct step *last = region.steps;
	for (struct step *step = last + 1; step < region.steps + region.count; step++) {
		if (!step->starts_block)
			continue;
		uint64_t place = step->op.pc - entry;
		struct step *before = last->op.pc - entry < place ? last : region.steps;
		while (before->next_block && before->next_block->op.pc - entry < place)
			before = before->next_block;
		step->next_block = before->next_block;
		before->next_block = last = step;
	}
}

bool region_find(const struct unit *unit, uint64_t entry)
{
	for (; region.count; region.count--)
		region.numbers[region.steps[region.count - 1].op.pc - region.base] = 0;
	region.unit = unit;
	region.base = entry - WINDOW / 2;
	region.readable_page = 0;
	follow(entry);
	for (uint32_t i = 0; i < region.count; i++)
		if (jumps_directly(region.steps[i].op.kind))
			follow(region.steps[i].op.target);
	find_live_flags();
	count_ways_in();
	chain_blocks(entry);
	return region.count;
}
