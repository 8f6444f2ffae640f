#include "sampler/count/region_copy.h"

#include "sampler/count/region.h"

enum {
	// An increment takes about 6 cycles to reach the next, so a short loop counts in rounds.
	MOST_ROUNDS = 8,
	STEPS_PER_ROUND = 48,
	LONGEST_EPILOGUE = 16,
	ALIGNMENT = 16,
};

// What is emitted or entered once all blocks have their places.
struct loose_end {
	enum {
		END_JUMP, // or call
		END_LANDING,
		END_LOOP_EXIT
	} kind;
	uint8_t *site;
	uint64_t pc;
	enum way way;
	int counter; // of the block that it leaves, if that is summed or a loop
	int rounds;  // these two are a loop exit's
	uint8_t *way_out;
};

static struct {
	struct unit *unit;
	struct emitter *emitter;
	uint64_t falls_to; // where the program goes on after the last byte; 0 if nowhere
	bool after_branch; // and it gets there by not taking one
	int summed;        // the counter of the block that it leaves, if that is summed
	bool lacks_counters;
	uint32_t end_count;
	struct loose_end ends[MOST_ROUNDS * REGION_MOST_STEPS];
} copy;

static void leave_loose(struct loose_end end)
{
	copy.emitter->is_full |= copy.end_count == LENGTH(copy.ends);
	if (!copy.emitter->is_full)
		copy.ends[copy.end_count++] = end;
}

static void leave_jump(uint8_t *site, uint64_t pc, enum way way, int summed)
{
	leave_loose((struct loose_end){END_JUMP, site, .pc = pc, .way = way, .counter = summed});
}

static int new_counter(struct code_block block)
{
	block.module = copy.unit->module;
	int counter = blocks_add(block);
	copy.lacks_counters |= counter == NO_COUNTER;
	return counter;
}

struct block {
	struct step *first, *last;
	const struct step *counted; // the flags are dead before it; NULL if they never are
	int length, counter;
	bool is_summed;
};

static struct block measure_block(struct step *first)
{
	struct block block = {.first = first, .last = first};
	for (struct step *step = first; step; step = next_in_block(step)) {
		block.last = step;
		block.length++;
		if (!block.counted && !step->live)
			block.counted = step;
	}
	if (!block.counted && block.last->op.kind == OP_CALL &&
	    !region_peek_live_at(block.last->op.target))
		block.counted = block.last;
	return block;
}

static bool counts_at_its_end(const struct block *block)
{
	return !block->counted && block->last->op.kind >= OP_CALL &&
	       block->last->op.kind <= OP_RETURN;
}

// All but the instruction that ends it.
static void emit_body(const struct block *block, int amount)
{
	struct emitter *emitter = copy.emitter;
	if (amount && !block->counted && !counts_at_its_end(block))
		emit_count(emitter, block->first->op.pc, block->counter, amount, true);
	for (const struct step *step = block->first; step; step = next_in_block(step)) {
		const struct op *op = &step->op;
		if (amount && step == block->counted)
			emit_count(emitter, op->pc, block->counter, amount, false);
		if (op->kind == OP_REPEATED)
			emit_count(emitter, op->pc,
				   new_counter((struct code_block){.pc = op->pc,
								   .size = op->size,
								   .kind = RAW_BLOCK_REPEATS,
								   .follows = NO_COUNTER}),
				   ADD_RCX, step->live);
		if (op->kind <= OP_TRAP)
			emit_plain(emitter, op);
	}
}

static int rounds_for(const struct block *block)
{
	const struct op *last = &block->last->op;
	int rounds = STEPS_PER_ROUND / block->length;
	if (last->kind != OP_BRANCH || last->target != block->first->op.pc || !rounds)
		return 1;
	return rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
}

static void emit_direct_call(const struct op *op, int counter)
{
	enum way way = counter == NO_COUNTER && region_peek_pushes(op->target) ? WAY_PUSHING_CALL
									       : WAY_CALL;
	leave_jump(emit_call(copy.emitter, op, way, counter), op->target, way, NO_COUNTER);
}

static void emit_ending(const struct block *block)
{
	struct emitter *emitter = copy.emitter;
	const struct op *op = &block->last->op;
	int counter = counts_at_its_end(block) ? block->counter : NO_COUNTER;
	copy.falls_to = end_of(block->last);
	copy.after_branch = op->kind == OP_BRANCH || op->kind == OP_ODD_BRANCH;
	copy.summed = block->is_summed ? block->counter : NO_COUNTER;
	if (copy.after_branch)
		leave_jump(emit_branch(emitter, op, false), op->target, WAY_BRANCH, copy.summed);
	else if (op->kind == OP_JUMP)
		copy.falls_to = op->target;
	else if (op->kind == OP_CALL)
		emit_direct_call(op, counter);
	else if (op->kind == OP_SYSTEM_CALL)
		emit_system_call(emitter, op);
	else if (op->kind > OP_CALL)
		emit_indirect(emitter, op, counter);

	if (op->kind == OP_CALL || op->kind == OP_CALL_INDIRECT)
		leave_loose((struct loose_end){END_LANDING,
					       emit_arrival(emitter, copy.falls_to, WAY_RETURN),
					       .pc = copy.falls_to});
	else if (op->kind == OP_JUMP_INDIRECT || op->kind == OP_RETURN)
		copy.falls_to = 0;
}

// A short way out of a function that is also jumped to. Falling into it gets a copy of its own.
static bool is_shared_epilogue(const struct step *step)
{
	if (!step->is_join)
		return false;
	for (int length = 1; length < LONGEST_EPILOGUE && next_in_block(step); length++)
		step = next_in_block(step);
	return step->op.kind == OP_RETURN;
}

// Whether the block's target can be kept for it alone. Any other way there would need a new copy.
static struct step *target_to_claim(const struct block *block)
{
	const struct op *op = &block->last->op;
	struct step *target = op->kind == OP_BRANCH ? region_step(op->target) : NULL;
	return target && !target->is_placed && target->jumps_in == 1 &&
			       (!target->falls_in || is_shared_epilogue(target))
		       ? target
		       : NULL;
}

// Whether the block falls into a copy of an epilogue that nothing else leads to.
static bool ends_in_epilogue(const struct block *block)
{
	const struct step *next = block->first->next_block;
	return next && block->last->op.kind < OP_TRAP && is_shared_epilogue(next) &&
	       next->op.pc == end_of(block->last);
}

// Returns its start. A block needs no code to count it if all its ways on have their own counters.
static uint8_t *emit_block(struct step *first, enum raw_block_kind kind, int follows)
{
	struct emitter *emitter = copy.emitter;
	struct block block = measure_block(first);
	first->is_placed = true;
	struct step *target = target_to_claim(&block);
	block.is_summed = target || ends_in_epilogue(&block);
	block.counter = new_counter((struct code_block){.pc = first->op.pc,
							.size = end_of(block.last) - first->op.pc,
							.kind = kind,
							.is_summed = block.is_summed,
							.follows = follows});
	if (target)
		target->claimed_by = block.counter;
	int rounds = rounds_for(&block);
	if (rounds > 1)
		emit_alignment(emitter, first->op.pc, ALIGNMENT);
	uint8_t *start = emitter_here(emitter);
	uint32_t first_exit = copy.end_count;
	for (int round = 1; round < rounds; round++) {
		emit_body(&block, 0);
		leave_loose((struct loose_end){
			END_LOOP_EXIT, emit_branch(emitter, &block.last->op, true),
			.pc = end_of(block.last), .counter = block.counter, .rounds = round});
	}
	emit_body(&block, block.is_summed ? 0 : rounds);
	emit_ending(&block);
	for (uint32_t i = first_exit; i < copy.end_count; i++)
		copy.ends[i].way_out = emitter_here(emitter);
	return start;
}

// Ends the code so far, unless it may fall into `next`.
static void lead_into(const struct step *next)
{
	uint64_t pc = copy.falls_to;
	if (copy.after_branch)
		emit_count(copy.emitter, pc,
			   new_counter((struct code_block){
				   .pc = pc, .kind = RAW_BLOCK_FALLS, .follows = copy.summed}),
			   1, region_live_at(pc));
	if (pc && !(next && next->op.pc == pc && next->claimed_by == NO_COUNTER))
		leave_jump(emit_jump(copy.emitter, pc), pc, WAY_BRANCH, NO_COUNTER);
}

static void place_block(struct step *first, bool is_entry)
{
	bool is_fallen_into = !is_entry && first->op.pc == copy.falls_to;
	// If only the code before leads to it, its counter also tells how often that way was taken.
	if (is_fallen_into && (first->is_join ? is_shared_epilogue(first) : copy.after_branch)) {
		emit_block(first, copy.after_branch ? RAW_BLOCK_FALLS : RAW_BLOCK_RUNS,
			   copy.summed);
		if (!first->is_join)
			return;
	}
	lead_into(first);
	first->code = emit_block(first, RAW_BLOCK_RUNS, first->claimed_by);
}

static uint8_t *known_code(const struct loose_end *end)
{
	const struct step *step = end->way == WAY_BRANCH ? region_step(end->pc) : NULL;
	if (step && step->code && step->claimed_by == end->counter)
		return step->code;
	return unit_code(copy.unit, end->pc, end->way);
}

static void tie_up(const struct loose_end *end)
{
	struct emitter *emitter = copy.emitter;
	if (end->kind == END_LOOP_EXIT) {
		emitter_aim(emitter, end->site, emitter_here(emitter));
		emit_count(emitter, end->pc, end->counter, end->rounds, region_live_at(end->pc));
		emitter_aim(emitter, emit_jump(emitter, end->pc), end->way_out);
	} else if (end->kind == END_JUMP) {
		const uint8_t *code = known_code(end);
		if (!code || !emitter_aim(emitter, end->site, code))
			emit_link(emitter, end->site, end->pc, end->way);
	}
}

uint8_t *region_copy_emit(struct emitter *emitter, struct unit *unit, uint64_t pc, enum way way)
{
	copy.emitter = emitter;
	copy.unit = unit;
	emit_alignment(copy.emitter, pc, ALIGNMENT);
	uint8_t *arrival = emit_arrival(copy.emitter, pc, way);
	copy.end_count = 0;
	copy.falls_to = pc;
	copy.after_branch = false;
	copy.summed = NO_COUNTER;
	struct step *entry = region_step(pc);
	for (struct step *block = entry; block; block = block->next_block) {
		block->is_placed = false;
		block->claimed_by = NO_COUNTER;
	}
	for (struct step *block = entry; block; block = block->next_block)
		place_block(block, block == entry);
	lead_into(NULL);
	for (uint32_t i = 0; i < copy.end_count; i++)
		tie_up(&copy.ends[i]);
	return copy.lacks_counters ? NULL : arrival;
}

void region_copy_enter(uint64_t pc)
{
	for (const struct step *block = region_step(pc); block; block = block->next_block)
		if (block->claimed_by == NO_COUNTER)
			unit_set_code(copy.unit, block->op.pc, WAY_BRANCH, block->code);
	for (uint32_t i = 0; i < copy.end_count; i++)
		if (copy.ends[i].kind == END_LANDING)
			unit_set_code(copy.unit, copy.ends[i].pc, WAY_RETURN, copy.ends[i].site);
}

bool region_copy_lacks_counters(void)
{
	return copy.lacks_counters;
}
