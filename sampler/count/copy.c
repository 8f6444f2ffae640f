#include "sampler/count/copy.h"

#include "sampler/count/region.h"
#include "sampler/count/sequences.h"

enum {
	FIRST_CHUNK = 64 << 10,
	LARGEST_CHUNK = 4 << 20,
	// An increment takes about 6 cycles to reach the next, so a short loop counts in rounds.
	MOST_ROUNDS = 8,
	STEPS_PER_ROUND = 48,
	ALIGNMENT = 16,
};

struct pool copy_blocks;

// What is emitted or entered once all blocks have their places.
struct loose_end {
	enum {
		END_JUMP,
		END_CALL,
		END_LANDING,
		END_LOOP_EXIT
	} kind;
	uint8_t *site;
	uint64_t pc;
	uint8_t *way_out; // these three are a loop exit's
	int counter, rounds;
};

static struct {
	struct unit *unit;
	struct emitter emitter;
	uint64_t falls_to; // where the program goes on after the last byte; 0 if nowhere
	bool after_branch; // and it gets there by not taking one
	bool lacks_counters;
	uint32_t end_count;
	struct loose_end ends[MOST_ROUNDS * REGION_MOST_STEPS];
} copy;

static void leave_loose(struct loose_end end)
{
	copy.emitter.is_full |= copy.end_count == LENGTH(copy.ends);
	if (!copy.emitter.is_full)
		copy.ends[copy.end_count++] = end;
}

static int new_counter(enum raw_block_kind kind, uint64_t pc, uint64_t end)
{
	struct code_block *block = copy_blocks.count < RAW_MAX_CODE_BLOCKS
					   ? pool_prepare(&copy_blocks, sizeof *block)
					   : NULL;
	copy.lacks_counters |= !block;
	if (!block)
		return 0;
	*block = (struct code_block){copy.unit->module, pc, end - pc, kind};
	return (int)pool_publish(&copy_blocks);
}

static uint64_t end_of(const struct step *step)
{
	return step->op.pc + step->op.size;
}

static struct step *next_in_block(const struct step *step)
{
	struct step *next = step->op.kind < OP_TRAP ? region_step(end_of(step)) : NULL;
	return next && !next->starts_block ? next : NULL;
}

struct block {
	struct step *first, *last;
	const struct step *counted; // the flags are dead before it; NULL if they never are
	int length, counter;
};

static struct block measure_block(struct step *first)
{
	struct block block = {.first = first};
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
	struct emitter *emitter = &copy.emitter;
	if (amount && !block->counted && !counts_at_its_end(block))
		emit_count(emitter, block->first->op.pc, block->counter, amount, true);
	for (const struct step *step = block->first; step; step = next_in_block(step)) {
		const struct op *op = &step->op;
		if (amount && step == block->counted)
			emit_count(emitter, op->pc, block->counter, amount, false);
		if (op->kind == OP_REPEATED)
			emit_count(emitter, op->pc,
				   new_counter(RAW_BLOCK_REPEATS, op->pc, end_of(step)), ADD_RCX,
				   step->live);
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

static void emit_ending(const struct block *block)
{
	struct emitter *emitter = &copy.emitter;
	const struct op *op = &block->last->op;
	int counter = counts_at_its_end(block) ? block->counter : NO_COUNTER;
	copy.falls_to = end_of(block->last);
	copy.after_branch = op->kind == OP_BRANCH || op->kind == OP_ODD_BRANCH;
	if (copy.after_branch)
		leave_loose((struct loose_end){END_JUMP, emit_branch(emitter, op, false),
					       .pc = op->target});
	else if (op->kind == OP_JUMP)
		copy.falls_to = op->target;
	else if (op->kind == OP_CALL)
		leave_loose((struct loose_end){END_CALL, emit_call(emitter, op, counter),
					       .pc = op->target});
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

// Ends the code so far, which `next` is to follow. Returns whether that block is reached only by
// not taking the branch before it, so that its counter tells how often that was.
static bool lead_into(const struct step *next)
{
	uint64_t pc = copy.falls_to;
	bool follows = next && next->op.pc == pc;
	if (copy.after_branch && follows && !next->is_join)
		return true;
	if (copy.after_branch)
		emit_count(&copy.emitter, pc, new_counter(RAW_BLOCK_FALLS, pc, pc), 1,
			   region_live_at(pc));
	if (pc && !follows)
		leave_loose((struct loose_end){END_JUMP, emit_jump(&copy.emitter, pc), .pc = pc});
	return false;
}

static void emit_block(struct step *first)
{
	struct emitter *emitter = &copy.emitter;
	struct block block = measure_block(first);
	bool is_private = lead_into(first);
	block.counter = new_counter(is_private ? RAW_BLOCK_FALLS : RAW_BLOCK_RUNS, first->op.pc,
				    end_of(block.last));
	int rounds = rounds_for(&block);
	if (rounds > 1)
		emit_alignment(emitter, first->op.pc, ALIGNMENT);
	first->code = is_private ? NULL : emitter_here(emitter);
	uint32_t first_exit = copy.end_count;
	for (int round = 1; round < rounds; round++) {
		emit_body(&block, 0);
		leave_loose((struct loose_end){END_LOOP_EXIT,
					       emit_branch(emitter, &block.last->op, true),
					       end_of(block.last), NULL, block.counter, round});
	}
	emit_body(&block, rounds);
	emit_ending(&block);
	for (uint32_t i = first_exit; i < copy.end_count; i++)
		copy.ends[i].way_out = emitter_here(emitter);
}

static uint8_t *known_code(uint64_t pc, enum way way)
{
	const struct entry *entry = map_get(&copy.unit->entries, pc);
	const struct step *step = way == WAY_BRANCH ? region_step(pc) : NULL;
	return step && step->code ? step->code : entry ? entry->code[way] : NULL;
}

static void tie_up(const struct loose_end *end)
{
	struct emitter *emitter = &copy.emitter;
	if (end->kind == END_LOOP_EXIT) {
		emitter_aim(emitter, end->site, emitter_here(emitter));
		emit_count(emitter, end->pc, end->counter, end->rounds, region_live_at(end->pc));
		emitter_aim(emitter, emit_jump(emitter, end->pc), end->way_out);
	} else if (end->kind != END_LANDING) {
		enum way way = end->kind == END_CALL ? WAY_CALL : WAY_BRANCH;
		const uint8_t *code = known_code(end->pc, way);
		if (!code || !emitter_aim(emitter, end->site, code))
			emit_link(emitter, end->site, end->pc, way);
	}
}

static uint8_t *emit_region(uint64_t pc, enum way way)
{
	emit_alignment(&copy.emitter, pc, ALIGNMENT);
	uint8_t *arrival = emit_arrival(&copy.emitter, pc, way);
	copy.end_count = 0;
	copy.falls_to = pc;
	copy.after_branch = false;
	for (struct step *block = region_step(pc); block; block = region_next_block(block))
		emit_block(block);
	lead_into(NULL);
	for (uint32_t i = 0; i < copy.end_count; i++)
		tie_up(&copy.ends[i]);
	return arrival;
}

static void set_code(uint64_t pc, enum way way, uint8_t *code)
{
	struct entry *entry = code ? unit_add_entry(copy.unit, pc) : NULL;
	if (entry && !entry->code[way])
		STORE(entry->code[way], code);
}

static void enter_region(uint64_t pc)
{
	for (const struct step *block = region_step(pc); block; block = region_next_block(block))
		set_code(block->op.pc, WAY_BRANCH, block->code);
	for (uint32_t i = 0; i < copy.end_count; i++)
		if (copy.ends[i].kind == END_LANDING)
			set_code(copy.ends[i].pc, WAY_RETURN, copy.ends[i].site);
}

// Another way into code that has its copy.
static uint8_t *emit_side_door(uint64_t pc, enum way way)
{
	const struct entry *entry = map_get(&copy.unit->entries, pc);
	uint8_t *arrival = emit_arrival(&copy.emitter, pc, way);
	uint8_t *site = emit_jump(&copy.emitter, pc);
	if (!emitter_aim(&copy.emitter, site, entry->code[WAY_BRANCH]))
		emit_link(&copy.emitter, site, pc, WAY_BRANCH);
	return arrival;
}

static uint8_t *emit_way_out(uint64_t pc, enum way way __attribute__((unused)))
{
	uint8_t *start = emitter_here(&copy.emitter);
	emit_far_jump(&copy.emitter, pc, pc);
	return start;
}

// Runs `emit`, and again in a new chunk if it did not fit. Returns what it does, or NULL.
static uint8_t *emit_with(uint8_t *(*emit)(uint64_t, enum way), uint64_t pc, enum way way)
{
	struct unit *unit = copy.unit;
	for (bool was_largest = false;;) {
		if (unit->chunk) {
			copy.emitter = emitter_begin(unit->chunk);
			uint8_t *code = emit(pc, way);
			if (copy.lacks_counters || emitter_finish(&copy.emitter))
				return copy.lacks_counters ? NULL : code;
		}
		uint32_t size = unit->chunk ? 2 * unit->chunk->size : FIRST_CHUNK;
		size = size < LARGEST_CHUNK ? size : LARGEST_CHUNK;
		struct chunk *chunk = was_largest ? NULL : cache_add_chunk(unit->module, size);
		if (!chunk)
			return NULL;
		was_largest = size == LARGEST_CHUNK;
		unit->chunk = chunk;
	}
}

bool copy_is_own_code(uint64_t pc)
{
	extern const char __ehdr_start[] __attribute__((visibility("hidden")));
	extern const char __etext[] __attribute__((visibility("hidden")));
	return pc >= (uint64_t)__ehdr_start && pc < (uint64_t)__etext;
}

static bool has_code(uint64_t pc, enum way way)
{
	const struct entry *entry = map_get(&copy.unit->entries, pc);
	return entry && entry->code[way];
}

static void copy_region(uint64_t pc, enum way way)
{
	if (copy.lacks_counters || !region_find(copy.unit, pc))
		return;
	// A call's own landing is the one that the CPU expects to return to.
	way = has_code(pc, way) ? WAY_BRANCH : way;
	uint8_t *arrival = emit_with(emit_region, pc, way);
	if (arrival) {
		enter_region(pc);
		set_code(pc, way, arrival);
	}
}

struct entry *copy_for(uint64_t pc, enum way way)
{
	copy.unit = units_find(pc);
	if (!copy.unit)
		return NULL;
	if (!has_code(pc, WAY_BRANCH) && copy_is_own_code(pc))
		set_code(pc, WAY_BRANCH, emit_with(emit_way_out, pc, WAY_BRANCH));
	else if (!has_code(pc, WAY_BRANCH))
		copy_region(pc, way);
	if (!has_code(pc, WAY_BRANCH))
		return NULL;
	if (!has_code(pc, way))
		set_code(pc, way, emit_with(emit_side_door, pc, way));
	return has_code(pc, way) ? map_get(&copy.unit->entries, pc) : NULL;
}
