#include "sampler/safe/loops/replay.h"

#include "sampler/safe/loops/peek.h"

#include <string.h>

enum {
	// The first shows which loads stay in place, and the others give three steps.
	TRIPS = 5,
	MOST_ACTIONS = 3 * CYCLE_MOST_STEPS,
	// Where the program has them, in place of an instruction's actions.
	ACTION_CALL = ACTION_COMPARE + 1,
	ACTION_BRANCH, // its constant is 1 if it goes back
};

// A result is as uncertain as the worse of its operands.
enum certainty {
	KNOWN,
	LOST,
	FROM_DATA // it depends on a load that moves from trip to trip
};

struct value {
	uint64_t number;
	enum certainty certainty;
};

// What one load or store did in its last trip.
struct trail {
	struct value address, value;
	uint32_t time; // counts the actions done
};

static struct machine {
	const struct capture *capture;
	struct replay *replay;
	struct value registers[STEP_REGISTERS], compared;
	int trip;
	uint32_t time, action_count, store_count;
	struct trail trails[REPLAY_MOST_ACCESSES];
	uint16_t stores[REPLAY_MOST_ACCESSES]; // indices of accesses
	struct action actions[MOST_ACTIONS];
	struct value tests[MOST_ACTIONS]; // of each branch, in the first trip
} machine;

static bool is_vector(int reg)
{
	return (reg >= STEP_FIRST_VECTOR && reg < STEP_FIRST_SCRATCH) || reg == STEP_SCRATCH_VECTOR;
}

static bool add_step(struct replay *replay, uint64_t pc)
{
	struct step step;
	cycle_decode(pc, &step);
	if (machine.action_count + STEP_ACTIONS + 1 > MOST_ACTIONS ||
	    replay->access_count + STEP_ACTIONS > REPLAY_MOST_ACCESSES)
		return false;
	for (const struct action *at = step.actions; at < step.actions + step.action_count; at++) {
		machine.actions[machine.action_count++] = *at;
		if (at->kind == ACTION_STORE)
			machine.stores[machine.store_count++] = replay->access_count;
		if (at->kind != ACTION_LOAD && at->kind != ACTION_STORE)
			continue;
		machine.trails[replay->access_count].time = 0;
		replay->accesses[replay->access_count++] =
			(struct replayed_access){pc, .bytes = at->bytes, .pattern = RAW_STRIDED,
						 .is_store = at->kind == ACTION_STORE};
	}
	if (step.is_call || step.flow == STEP_BRANCH)
		machine.actions[machine.action_count++] =
			(struct action){step.is_call ? ACTION_CALL : ACTION_BRANCH,
					.constant = !step.is_call && step.target <= pc};
	return true;
}

static uint64_t cut(uint64_t number, unsigned bytes)
{
	return bytes < 8 ? number & ((1ULL << 8 * bytes) - 1) : number;
}

static int64_t extend(uint64_t number, unsigned bytes)
{
	return bytes < 8 ? (int64_t)(number << (64 - 8 * bytes)) >> (64 - 8 * bytes)
			 : (int64_t)number;
}

static uint64_t calculate(const struct action *action, uint64_t first, uint64_t second)
{
	unsigned bytes = action->bytes, shift = second & (bytes == 8 ? 63 : 31);
	switch (action->kind) {
	case ACTION_ADD:
		return cut(first + second, bytes);
	case ACTION_SUBTRACT:
		return cut(first - second, bytes);
	case ACTION_MULTIPLY:
		return cut(first * second, bytes);
	case ACTION_AND:
		return cut(first & second, bytes);
	case ACTION_OR:
		return cut(first | second, bytes);
	case ACTION_XOR:
		return cut(first ^ second, bytes);
	case ACTION_LEFT:
		return cut(first << shift, bytes);
	case ACTION_RIGHT:
		return cut(first, bytes) >> shift;
	case ACTION_RIGHT_SIGNED:
		return cut(extend(first, bytes) >> shift, bytes);
	case ACTION_EXTEND:
		return extend(first, bytes);
	case ACTION_COMPARE:
		return extend(first - second, bytes);
	default:
		return 0;
	}
}

// The index of the latest store to any of these bytes, or -1.
static int find_store(uint64_t address, unsigned bytes)
{
	int latest = -1;
	for (uint32_t i = 0; i < machine.store_count; i++) {
		int index = machine.stores[i];
		const struct trail *store = &machine.trails[index];
		if (store->time && store->address.certainty == KNOWN &&
		    store->address.number < address + bytes &&
		    address < store->address.number + machine.replay->accesses[index].bytes &&
		    (latest < 0 || store->time > machine.trails[latest].time))
			latest = index;
	}
	return latest;
}

// The stack has changed since the sample. Other memory may have too, but seldom where it holds an
// array's place or shape.
static struct value read_memory(uint64_t address, unsigned bytes)
{
	struct value value = {0, KNOWN};
	const uint8_t *captured = capture_find(machine.capture, address, bytes);
	if (captured)
		memcpy(&value.number, captured, bytes);
	else if (capture_is_on_stack(machine.capture, address) ||
		 !peek(&value.number, address, bytes))
		value.certainty = LOST;
	struct replay *replay = machine.replay;
	if (bytes == 8 && !captured && replay->pointer_count < REPLAY_MOST_POINTERS)
		replay->pointers[replay->pointer_count++] = value.number;
	return value;
}

static struct value load(const struct action *action, struct replayed_access *access,
			 const struct trail *last, struct value address)
{
	if (address.certainty != KNOWN)
		return address;
	bool moves = machine.trip && last->address.number != address.number;
	int index = find_store(address.number, action->bytes);
	if (index >= 0) {
		const struct trail *store = &machine.trails[index];
		struct replayed_access *feeder = &machine.replay->accesses[index];
		if (is_vector(action->to) && feeder > access && machine.trip > 1)
			access->is_carried = feeder->is_carried = true;
		bool is_whole = store->address.number == address.number &&
				machine.replay->accesses[index].bytes >= action->bytes;
		if (!moves)
			return (struct value){cut(store->value.number, action->bytes),
					      MAX(store->value.certainty, is_whole ? KNOWN : LOST)};
	}
	if (moves || is_vector(action->to) || action->bytes > 8)
		return (struct value){0, moves ? FROM_DATA : LOST};
	return machine.trip ? last->value : read_memory(address.number, action->bytes);
}

static void follow(struct replayed_access *access, struct value last, struct value address)
{
	if (!machine.trip) {
		access->address = address.certainty == KNOWN ? address.number : 0;
		return;
	}
	int64_t step = (int64_t)(address.number - last.number);
	enum raw_pattern pattern = address.certainty == FROM_DATA             ? RAW_INDIRECT
				   : address.certainty == LOST                ? RAW_UNKNOWN_PATTERN
				   : machine.trip > 2 && step != access->step ? RAW_IRREGULAR
									      : RAW_STRIDED;
	access->pattern = MAX(access->pattern, pattern);
	access->step = step;
}

// A loop's test compares what comes nearer by equal steps. That is its last branch back or, failing
// that, the one that gets there first.
static void follow_test(const struct action *action, struct value *first, bool *has_last_branch)
{
	if (machine.trip < 2) {
		*first = machine.compared;
		return;
	}
	int64_t left = (int64_t)first->number,
		step = (int64_t)(machine.compared.number - first->number) / (TRIPS - 2);
	if (machine.trip < TRIPS - 1 || first->certainty != KNOWN ||
	    machine.compared.certainty != KNOWN || !step || left < -INT64_MAX / 2 ||
	    left > INT64_MAX / 2 || *has_last_branch)
		return;
	int64_t trips = 2 - left / step; // `left` is from the second trip
	uint64_t *known = &machine.replay->trips_left;
	if (trips > 0 && (action->constant || !*known || (uint64_t)trips < *known)) {
		*known = trips;
		*has_last_branch = action->constant;
	}
}

static void run_trip(void)
{
	struct value *registers = machine.registers;
	uint32_t index = 0;
	bool has_last_branch = false;
	for (uint32_t i = 0; i < machine.action_count; i++) {
		const struct action *action = &machine.actions[i];
		struct value first = registers[action->first], second = registers[action->second];
		second.number += action->constant;
		if (is_vector(action->second))
			second.certainty = MAX(second.certainty, LOST);
		struct value result = {calculate(action, first.number, second.number),
				       MAX(first.certainty, second.certainty)};
		if (action->kind == ACTION_LOAD || action->kind == ACTION_STORE) {
			struct replayed_access *access = &machine.replay->accesses[index];
			struct trail *trail = &machine.trails[index++];
			result = access->is_store ? first : load(action, access, trail, second);
			follow(access, trail->address, second);
			*trail = (struct trail){second, result, ++machine.time};
		}
		if (action->kind == ACTION_UNKNOWN ||
		    (is_vector(action->to) && action->kind != ACTION_ADD))
			result.certainty = MAX(result.certainty, LOST);
		if (action->kind == ACTION_COMPARE)
			machine.compared = result;
		else if (action->kind == ACTION_BRANCH)
			follow_test(action, &machine.tests[i], &has_last_branch);
		else if (action->kind == ACTION_CALL)
			for (int reg = 0; reg < STEP_FIRST_SCRATCH; reg++)
				registers[reg].certainty =
					ARCH_PRESERVED >> reg & 1 ? registers[reg].certainty : LOST;
		else if (action->kind != ACTION_STORE && action->to != STEP_ZERO)
			registers[action->to] = result;
	}
}

bool replay_run(struct replay *replay, const struct capture *capture)
{
	if (!cycle_find(&replay->cycle, capture->registers.pc))
		return false;
	machine.capture = capture;
	machine.replay = replay;
	machine.action_count = machine.store_count = machine.time = 0;
	replay->access_count = replay->pointer_count = replay->trips_left = 0;
	for (uint32_t i = 0; i < replay->cycle.length; i++)
		if (!add_step(replay, replay->cycle.pcs[i]))
			return false;
	for (int reg = 0; reg < STEP_REGISTERS; reg++)
		machine.registers[reg] =
			reg < ARCH_REGISTERS ? (struct value){capture->registers.value[reg], KNOWN}
					     : (struct value){0, reg == STEP_ZERO ? KNOWN : LOST};
	for (int i = 0; i < ARCH_SPILL_VECTORS; i++)
		machine.registers[STEP_FIRST_VECTOR + i] =
			(struct value){capture->vectors[i], KNOWN};
	machine.compared.certainty = LOST;
	for (machine.trip = 0; machine.trip < TRIPS; machine.trip++)
		run_trip();
	replay->constant_registers = 0;
	for (int reg = 0; reg < ARCH_REGISTERS; reg++)
		if (machine.registers[reg].certainty == KNOWN &&
		    machine.registers[reg].number == capture->registers.value[reg])
			replay->constant_registers |= 1U << reg;
	return true;
}
