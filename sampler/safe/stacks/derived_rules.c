// Every way through a function has the same stack at each instruction, so any one will do.
#include "sampler/safe/stacks/derived_rules.h"

#include "sampler/safe/loops/steps.h"
#include "sampler/safe/stacks/tokens.h"

#include <string.h>

enum {
	MOST_STEPS = 30000,
	MOST_WAYS = 128, // that wait for their turn
	MOST_SAVES = 16,
	VISIT_SLOTS = 8192,
	CALL_ALIGNMENT = 16,
	RETURN_ADDRESS = FIRST_LOAD + MOST_LOADS // as an origin
};

// A value is a token plus a constant, or 0 if it is not known.
struct way {
	uint64_t pc, sp_at_call;
	uint64_t values[STEP_REGISTERS];
	unsigned save_count;
	struct save {
		uint64_t address, value;
	} saves[MOST_SAVES];
};

static struct {
	const struct module *module;
	unsigned steps, way_count, visit_count;
	struct way way, waiting[MOST_WAYS];
	uint32_t visits[VISIT_SLOTS]; // the low bits of addresses
	struct loads loads;
} search;

static struct save *save_at(struct way *way, uint64_t address)
{
	for (unsigned i = 0; i < way->save_count; i++)
		if (way->saves[i].address == address)
			return &way->saves[i];
	return NULL;
}

// Functions save their caller's registers first, so later stores may go without a place.
static void store(struct way *way, uint64_t address, uint64_t value)
{
	struct save *save = save_at(way, address);
	if (!save && address && way->save_count < MOST_SAVES)
		save = &way->saves[way->save_count++];
	if (save)
		*save = (struct save){address, value};
}

static uint64_t load(struct way *way, uint64_t address)
{
	const struct save *save = save_at(way, address);
	return save ? save->value : address ? token_for_load(&search.loads, address) : 0;
}

static uint64_t plus(uint64_t value, int64_t constant)
{
	return value && constant == (int32_t)constant ? value + constant : 0;
}

// As AArch64 signs a return address and checks it. The walk strips the signature.
static bool only_signs(const struct action *action)
{
	return ARCH_LR < ARCH_REGISTERS && action->kind == ACTION_UNKNOWN &&
	       action->to == ARCH_LR && action->first == ARCH_LR && action->second == STEP_ZERO;
}

static void act(struct way *way, const struct action *action)
{
	uint64_t first = way->values[action->first], result = 0;
	uint64_t second = plus(way->values[action->second], action->constant);
	bool is_word = action->bytes == sizeof result;
	if (action->kind == ACTION_STORE)
		return store(way, second, is_word ? first : 0);
	if (action->kind == ACTION_COMPARE || action->to == STEP_ZERO || only_signs(action))
		return;
	if (is_word && action->kind == ACTION_LOAD)
		result = load(way, second);
	else if (is_word && action->kind == ACTION_ADD && action->first == STEP_ZERO)
		result = second;
	else if (is_word && action->kind <= ACTION_SUBTRACT && action->second == STEP_ZERO)
		result = plus(first,
			      action->kind == ACTION_ADD ? action->constant : -action->constant);
	way->values[action->to] = result;
}

static void call(struct way *way)
{
	for (int i = 0; i < ARCH_REGISTERS; i++)
		if (!(ARCH_PRESERVED >> i & 1))
			way->values[i] = 0;
	if (origin_of(way->sp_at_call) != origin_of(way->values[ARCH_SP]))
		way->sp_at_call = way->values[ARCH_SP];
}

static bool is_first_visit(uint64_t pc)
{
	uint32_t slot = pc % VISIT_SLOTS;
	for (; search.visits[slot]; slot = (slot + 1) % VISIT_SLOTS)
		if (search.visits[slot] == (uint32_t)pc)
			return false;
	if (search.visit_count++ >= VISIT_SLOTS / 2)
		return false;
	search.visits[slot] = (uint32_t)pc;
	return true;
}

static void add_way(uint64_t pc)
{
	if (search.way_count == MOST_WAYS) {
		memcpy(search.waiting, search.waiting + MOST_WAYS / 2, sizeof search.waiting / 2);
		search.way_count = MOST_WAYS / 2;
	}
	if (is_first_visit(pc)) {
		search.waiting[search.way_count] = search.way;
		search.waiting[search.way_count++].pc = pc;
	}
}

static struct way *begin(const struct module *module, uint64_t pc)
{
	search.module = module;
	search.steps = search.way_count = search.visit_count = search.loads.count = 0;
	memset(search.visits, 0, sizeof search.visits);
	search.way = (struct way){.pc = pc};
	for (unsigned i = 0; i < ARCH_REGISTERS; i++)
		search.way.values[i] = token(i);
	return &search.way;
}

static bool take_waiting_way(void)
{
	if (search.way_count)
		search.way = search.waiting[search.way_count - 1];
	return search.way_count && search.way_count--;
}

// Runs the instruction at hand.
static void run(struct step *step)
{
	struct way *way = &search.way;
	uint8_t code[STEP_LONGEST];
	*step = (struct step){.flow = STEP_STOP};
	if (way->pc >= search.module->code_start && way->pc < search.module->code_end &&
	    modules_read(search.module, code, way->pc, sizeof code))
		arch_decode_step(code, way->pc, step);
	for (int i = 0; i < step->action_count; i++)
		act(way, &step->actions[i]);
	if (step->is_call)
		call(way);
}

// Goes to the next instruction, if any is left. The higher address is first, which skips loops.
static bool go_on(const struct step *step)
{
	uint64_t next = search.way.pc += step->size;
	if (step->flow == STEP_BRANCH) {
		add_way(MIN(next, step->target));
		add_way(MAX(next, step->target));
	} else if (step->flow == STEP_JUMP) {
		add_way(step->target);
	}
	return ++search.steps < MOST_STEPS && (step->flow == STEP_NEXT || take_waiting_way());
}

// After a call that never returns, a way runs on into the next function. That one then calls and
// returns with the stack out of alignment, or has no return address.
static bool is_aligned(const struct way *way)
{
	uint64_t sp = way->values[ARCH_SP];
	return origin_of(sp) != origin_of(way->sp_at_call) ||
	       (sp - way->sp_at_call) % CALL_ALIGNMENT == 0;
}

struct rule derive_from_return(const struct frame *frame, bool is_interrupted)
{
	struct way *way = begin(frame->module, frame->pc + !is_interrupted);
	if (!is_interrupted)
		call(way);
	struct step step;
	do {
		run(&step);
		if (step.is_call && !is_aligned(way))
			step.flow = STEP_STOP;
		if (!step.is_return || !is_aligned(way) || !way->values[ARCH_SP] ||
		    !way->values[STEP_RETURN_ADDRESS])
			continue;
		uint64_t kept[ARCH_KEPT];
		for (int i = 0; i < ARCH_KEPT; i++)
			kept[i] = way->values[arch_kept[i]];
		return rule_from_tokens(&search.loads, way->values[ARCH_SP],
					way->values[STEP_RETURN_ADDRESS], kept);
	} while (go_on(&step));
	return (struct rule){.kind = RULE_NONE};
}

// An address in the frame, by the stack pointer or else the frame pointer.
static struct recipe recipe_in_frame(const struct way *way, enum recipe_kind kind, uint64_t address)
{
	uint8_t base = origin_of(way->values[ARCH_SP]) == ARCH_SP ? ARCH_SP : arch_kept[0];
	bool is_known = origin_of(way->values[base]) == ARCH_SP && origin_of(address) == ARCH_SP;
	return (struct recipe){(int32_t)(address - way->values[base]), base,
			       is_known ? kind : RECIPE_UNKNOWN};
}

static struct recipe recipe_of_saved(const struct way *way, unsigned origin)
{
	for (unsigned i = 0; i < way->save_count; i++)
		if (way->saves[i].value == token(origin))
			return recipe_in_frame(way, RECIPE_LOAD, way->saves[i].address);
	bool is_unchanged = origin < ARCH_REGISTERS && way->values[origin] == token(origin);
	return (struct recipe){0, (uint8_t)origin, is_unchanged ? RECIPE_SUM : RECIPE_UNKNOWN};
}

struct rule derive_from_start(const struct frame *frame, bool is_interrupted, uint64_t start)
{
	struct way *way = begin(frame->module, start);
	uint64_t caller_sp = token(ARCH_SP);
	if (ARCH_LR == ARCH_REGISTERS) {
		store(way, caller_sp, token(RETURN_ADDRESS));
		caller_sp += sizeof caller_sp;
	} else {
		way->values[ARCH_LR] = token(RETURN_ADDRESS);
	}
	for (struct step step; !is_interrupted || way->pc != frame->pc;) {
		run(&step);
		if (!is_interrupted && step.is_call && way->pc + step.size == frame->pc + 1)
			break;
		if (!go_on(&step))
			return (struct rule){.kind = RULE_NONE};
	}
	struct rule rule = {.kind = RULE_STEP,
			    .sp = recipe_in_frame(way, RECIPE_SUM, caller_sp),
			    .pc = recipe_of_saved(way, RETURN_ADDRESS),
			    .offset_in_function = (uint32_t)(frame->pc - start)};
	for (int i = 0; i < ARCH_KEPT; i++)
		rule.kept[i] = recipe_of_saved(way, arch_kept[i]);
	return rule;
}
