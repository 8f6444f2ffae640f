#include "sampler/count/emitter.h"

#include "sampler/count/gate.h"
#include "sampler/count/system_calls.h"

#include <string.h>

enum {
	RAX = 0,
	RCX = 1,
	JRCXZ = 0xe3,
	SHORT_JMP = 0xeb,
	FETCH_SIZE = 32,
	// Under a call, the stack pointer is this far below the callee's.
	CALL_DEPTH = RED_ZONE + 8,
	// In a landing.
	COMPARISON_SIZE = 13,
	HIT_DISTANCE = 6,
};

static void at_borrowing(struct emitter *emitter, uint64_t pc, int depth, int borrowed,
			 int saved_at)
{
	emit_point(emitter, (struct point){.pc = pc,
					   .kind = POINT_AT,
					   .depth = (int16_t)depth,
					   .borrowed = borrowed,
					   .saved_at = (int8_t)saved_at});
}

static void at(struct emitter *emitter, uint64_t pc, int depth)
{
	at_borrowing(emitter, pc, depth, NO_REGISTER, 0);
}

static void move_stack(struct emitter *emitter, int bytes)
{
	if (bytes == (int8_t)bytes)
		EMIT(emitter, 0x48, 0x8d, 0x64, 0x24, (uint8_t)bytes); // lea rsp, [rsp + bytes]
	else
		EMIT(emitter, 0x48, 0x8d, 0xa4, 0x24, U32(bytes));
}

static void push_constant(struct emitter *emitter, uint64_t value)
{
	if (value <= INT32_MAX) {
		EMIT(emitter, 0x68, U32(value));
	} else {
		EMIT(emitter, 0xff, 0x35, U32(0));
		emit_constant(emitter, value);
	}
}

// Saves a register below the red zone, which the stack pointer is `depth` into already.
static void borrow(struct emitter *emitter, uint64_t pc, int depth, int reg)
{
	at(emitter, pc, depth);
	if (!depth) {
		move_stack(emitter, -RED_ZONE);
		at(emitter, pc, depth = RED_ZONE);
	}
	EMIT(emitter, 0x40 | reg >> 3, 0x50 | (reg & 7)); // push
	at_borrowing(emitter, pc, depth + 8, reg, 0);
}

static void give_back(struct emitter *emitter, uint64_t pc, int depth, int reg)
{
	EMIT(emitter, 0x40 | reg >> 3, 0x58 | (reg & 7)); // pop
	at(emitter, pc, depth ? depth : RED_ZONE);
	if (!depth)
		move_stack(emitter, RED_ZONE);
}

// gs:[counter] as the operand of an instruction.
#define ON_COUNTER(opcode, reg, counter)                                                           \
	0x65, 0x48, opcode, (reg) << 3 | 4, 0x25, U32(FIRST_COUNTER + 8 * (counter))

static void count_through(struct emitter *emitter, int reg, int counter, int amount)
{
	if (counter == NO_COUNTER)
		return;
	EMIT(emitter, ON_COUNTER(0x8b, reg, counter)); // mov reg, counter
	if (amount == ADD_RCX)
		EMIT(emitter, 0x48, 0x8d, reg << 3 | 4, RCX << 3 | reg); // lea reg, [reg + rcx]
	else
		EMIT(emitter, 0x48, 0x8d, 0x40 | reg << 3 | reg, amount); // lea reg, [reg + amount]
	EMIT(emitter, ON_COUNTER(0x89, reg, counter));                    // mov counter, reg
}

void emit_count(struct emitter *emitter, uint64_t pc, int counter, int amount, bool keep_flags)
{
	if (keep_flags) {
		borrow(emitter, pc, 0, RAX);
		count_through(emitter, RAX, counter, amount);
		give_back(emitter, pc, 0, RAX);
		return;
	}
	at(emitter, pc, 0);
	if (amount == ADD_RCX)
		EMIT(emitter, ON_COUNTER(0x01, RCX, counter)); // add counter, rcx
	else
		EMIT(emitter, ON_COUNTER(0x83, 0, counter), amount); // add counter, amount
}

static bool is_in_reach(const struct emitter *emitter, uint64_t address)
{
	int64_t distance = (int64_t)(address - (uint64_t)emitter_here(emitter));
	return distance > INT32_MIN + LONGEST_OP && distance < INT32_MAX - LONGEST_OP;
}

// A push or pop of a far operand, as in the lazy binder's PLT entry. False if it is neither.
static bool emit_far_stack_op(struct emitter *emitter, const struct op *op)
{
	bool pushes = !memcmp((const void *)op->pc, "\xff\x35", 2);
	if (!pushes && memcmp((const void *)op->pc, "\x8f\x05", 2) != 0)
		return false;
	borrow(emitter, op->pc, 0, RAX);
	if (pushes) {
		EMIT(emitter, 0x48, 0xa1, U64(op->target));           // mov rax, [target]
		EMIT(emitter, 0x48, 0x89, 0x84, 0x24, U32(RED_ZONE)); // mov [rsp + ...], rax
	} else {
		EMIT(emitter, 0x48, 0x8b, 0x84, 0x24, U32(RED_ZONE + 8)); // mov rax, [rsp + ...]
		EMIT(emitter, 0x48, 0xa3, U64(op->target));               // mov [target], rax
	}
	give_back(emitter, op->pc, RED_ZONE, RAX);
	move_stack(emitter, RED_ZONE + (pushes ? -8 : 8));
	return true;
}

static void emit_rebased(struct emitter *emitter, const struct op *op)
{
	uint8_t rewritten[LONGEST_OP];
	int reg = op_rebase(op, rewritten);
	if (reg < 0) { // it uses the stack
		if (!emit_far_stack_op(emitter, op))
			emit_far_jump(emitter, op->pc, op->pc);
		return;
	}
	borrow(emitter, op->pc, 0, reg);
	EMIT(emitter, 0x48 | reg >> 3, 0xb8 | (reg & 7), U64(op->target)); // mov reg, target
	emit_bytes(emitter, rewritten, op->size);
	at_borrowing(emitter, op->pc + op->size, RED_ZONE + 8, reg, 0);
	give_back(emitter, op->pc + op->size, 0, reg);
}

void emit_plain(struct emitter *emitter, const struct op *op)
{
	if (op->offset_at && !is_in_reach(emitter, op->target)) {
		emit_rebased(emitter, op);
		return;
	}
	emit_point(emitter,
		   (struct point){.pc = op->pc, .kind = POINT_RUN, .borrowed = NO_REGISTER});
	uint8_t *start = emitter_here(emitter);
	emit_bytes(emitter, (const void *)op->pc, op->size);
	// The distance counts from the instruction's end, and an immediate may follow it.
	if (op->offset_at)
		emitter_aim(emitter, start + op->offset_at,
			    (const uint8_t *)op->target - (op->size - op->offset_at - 4));
}

void emit_alignment(struct emitter *emitter, uint64_t pc, unsigned boundary)
{
	at(emitter, pc, 0);
	emit_padding(emitter, -emitter->used % boundary);
}

// Intel's Skylake family decodes afresh, each time, a branch that crosses or ends at a boundary.
static void make_room_for_branch(struct emitter *emitter, uint32_t size)
{
	uint32_t left = FETCH_SIZE - emitter->used % FETCH_SIZE;
	emit_padding(emitter, left <= size ? left : 0);
}

// That also keeps the rel32 within a cache line, so that it can be changed under a running thread.
static uint8_t *emit_aimed(struct emitter *emitter, const uint8_t *opcode, uint32_t size)
{
	make_room_for_branch(emitter, size + sizeof(int32_t));
	emit_bytes(emitter, opcode, size);
	EMIT(emitter, U32(0));
	return emitter_here(emitter) - sizeof(int32_t);
}

uint8_t *emit_jump(struct emitter *emitter, uint64_t pc)
{
	at(emitter, pc, 0);
	return emit_aimed(emitter, (const uint8_t[]){0xe9}, 1);
}

uint8_t *emit_branch(struct emitter *emitter, const struct op *op, bool is_opposite)
{
	at(emitter, op->pc, 0);
	if (op->kind == OP_BRANCH)
		return emit_aimed(emitter,
				  (const uint8_t[]){0x0f, 0x80 | (op->condition ^ is_opposite)}, 2);
	if (op->size - op->offset_at == sizeof(int32_t))
		return emit_aimed(emitter, (const uint8_t *)op->pc, op->offset_at);
	// It has only a short form: over a jump past the jump to its target.
	emit_bytes(emitter, (const void *)op->pc, op->offset_at);
	EMIT(emitter, 5);
	at(emitter, op->pc + op->size, 0);
	EMIT(emitter, 0xe9, U32(0));
	uint8_t *past = emitter_here(emitter) - sizeof(int32_t),
		*site = emit_jump(emitter, op->target);
	emitter_aim(emitter, past, emitter_here(emitter));
	return site;
}

// How far the stack pointer is below the callee's on arrival.
static int call_depth(enum way way)
{
	return way == WAY_CALL ? CALL_DEPTH : way == WAY_PUSHING_CALL ? 8 : 0;
}

// The stack gets the original return address. A real call beside it, where nothing is live, lets
// the CPU predict the return.
uint8_t *emit_call(struct emitter *emitter, const struct op *op, enum way way, int counter)
{
	at(emitter, op->pc, 0);
	push_constant(emitter, op->pc + op->size);
	at(emitter, op->pc, 8);
	if (way == WAY_PUSHING_CALL)
		return emit_aimed(emitter, (const uint8_t[]){0xe8}, 1);
	move_stack(emitter, -RED_ZONE);
	if (counter == NO_COUNTER) {
		at(emitter, op->pc, CALL_DEPTH);
	} else {
		borrow(emitter, op->pc, CALL_DEPTH, RAX);
		count_through(emitter, RAX, counter, 1);
		give_back(emitter, op->pc, CALL_DEPTH, RAX);
	}
	return emit_aimed(emitter, (const uint8_t[]){0xe8}, 1);
}

// mov rcx, operand; with the stack pointer `depth` below the program's.
static void load_operand(struct emitter *emitter, const struct op *op, int depth)
{
	if (op->offset_at)
		EMIT(emitter, 0x48, 0xb9, U64(op->target)); // mov rcx, address
	if (op->has_fs)
		EMIT(emitter, 0x64);
	if (op->offset_at) {
		EMIT(emitter, 0x48, 0x8b, 0x09); // mov rcx, [rcx]
		return;
	}
	int mod = op->modrm >> 6, rm = op->modrm & 7, base = op->sib & 7;
	bool has_sib = mod != 3 && rm == 4, has_no_base = has_sib && !mod && base == 5;
	bool is_on_stack = has_sib && base == 4 && !(op->rex & 1);
	EMIT(emitter, 0x48 | op->rex, 0x8b,
	     (mod == 3 || has_no_base ? mod : 2) << 6 | RCX << 3 | rm);
	if (has_sib)
		EMIT(emitter, op->sib);
	if (mod != 3)
		EMIT(emitter, U32(op->displacement + (is_on_stack ? depth : 0)));
}

#define ON_STACK(opcode, offset) 0x48, opcode, 0x4c, 0x24, (uint8_t)(offset) // with rcx
#define ON_TABLE(digit, table)                                                                     \
	0x65, 0xff, (digit) << 3 | 4, 0xcd, U32(table) // gs:[table + rcx * 8]

void emit_indirect(struct emitter *emitter, const struct op *op, int counter)
{
	// A return will pop 8 bytes; a call pushes 8 for the program, and 8 for itself.
	int depth = LANDING_DEPTH - (op->kind == OP_RETURN ? 8 : op->pops);
	int pushed = op->kind == OP_CALL_INDIRECT ? 8 : 0;
	at(emitter, op->pc, 0);
	move_stack(emitter, -depth);
	at(emitter, op->pc, depth);
	EMIT(emitter, ON_STACK(0x89, SAVED_RCX - pushed));
	at_borrowing(emitter, op->pc, depth, RCX, SAVED_RCX - pushed);
	if (op->kind == OP_RETURN) {
		count_through(emitter, RCX, counter, 1);
		EMIT(emitter, 0x0f, 0xb7, 0x8c, 0x24, U32(RETURN_TARGET)); // movzx ecx, [rsp + ...]
		EMIT(emitter, ON_TABLE(6, RETURN_TABLE));                  // push
		at_borrowing(emitter, op->pc, depth + 8, RCX, SAVED_RCX + 8);
		make_room_for_branch(emitter, 1);
		EMIT(emitter, 0xc3); // ret
		return;
	}
	load_operand(emitter, op, depth);
	EMIT(emitter, ON_STACK(0x89, JUMP_TARGET - pushed));
	if (pushed) {
		EMIT(emitter, 0x48, 0xb9, U64(op->pc + op->size));     // mov rcx, return address
		EMIT(emitter, 0x48, 0x89, 0x8c, 0x24, U32(depth - 8)); // mov [rsp + ...], rcx
		// That may have overwritten the operand, so the call cannot be begun again.
		emit_point(emitter, (struct point){.pc = JUMP_TARGET - pushed,
						   .kind = POINT_TARGET,
						   .depth = (int16_t)(depth - pushed),
						   .borrowed = RCX,
						   .saved_at = (int8_t)(SAVED_RCX - pushed)});
	}
	count_through(emitter, RCX, counter, 1);
	EMIT(emitter, 0x0f, 0xb7, 0x4c, 0x24, JUMP_TARGET - pushed); // movzx ecx, [rsp + ...]
	make_room_for_branch(emitter, 8);
	EMIT(emitter, ON_TABLE(pushed ? 2 : 4, JUMP_TABLE)); // call or jmp
}

uint8_t *emit_arrival(struct emitter *emitter, uint64_t pc, enum way way)
{
	uint8_t *start = emitter_here(emitter);
	if (call_depth(way)) {
		at(emitter, pc, call_depth(way));
		move_stack(emitter, call_depth(way));
	} else if (way != WAY_BRANCH) {
		int target = way == WAY_JUMP ? JUMP_TARGET : RETURN_TARGET;
		emit_point(emitter, (struct point){.pc = target,
						   .kind = POINT_TARGET,
						   .depth = LANDING_DEPTH,
						   .borrowed = RCX,
						   .saved_at = SAVED_RCX});
		// The table has matched 16 bits. These compare the other 32, without flags.
		EMIT(emitter, 0x8b, 0x8c, 0x24, U32(target + 2)); // mov ecx, [rsp + target + 2]
		EMIT(emitter, 0x8d, 0x89, U32(-(pc >> 16)));      // lea ecx, [rcx - ...]
		make_room_for_branch(emitter, 2 + HIT_DISTANCE);
		EMIT(emitter, JRCXZ, HIT_DISTANCE);
		EMIT(emitter, 0xff, 0x25, U32(0)); // jmp [next]
		emit_constant(emitter, 0);
		EMIT(emitter, ON_STACK(0x8b, SAVED_RCX));
		move_stack(emitter, LANDING_DEPTH);
	}
	return start;
}

// The jrcxz follows the comparison and any padding, in which no byte looks like it.
static uint8_t *hit_distance_of(uint8_t *landing)
{
	uint8_t *jrcxz = landing + COMPARISON_SIZE;
	while (*jrcxz != JRCXZ)
		jrcxz++;
	return jrcxz + 1;
}

void landing_set_open(uint8_t *landing, bool is_open)
{
	STORE(*hit_distance_of(landing), is_open ? HIT_DISTANCE : 0);
}

void landing_set_next(uint8_t *landing, uint64_t next)
{
	int32_t distance;
	uint8_t *hit = hit_distance_of(landing) + 1 + HIT_DISTANCE;
	memcpy(&distance, hit - sizeof distance, sizeof distance);
	STORE(*(uint64_t *)(hit + distance), next);
}

void emit_far_jump(struct emitter *emitter, uint64_t pc, uint64_t address)
{
	at(emitter, pc, 0);
	EMIT(emitter, 0xff, 0x25, U32(0));
	emit_constant(emitter, address);
}

// Returns where the request is.
static uint8_t *call_gate(struct emitter *emitter, uint64_t pc, int depth, struct request request)
{
	move_stack(emitter, depth - RED_ZONE);
	at(emitter, pc, RED_ZONE);
	push_constant(emitter, pc);
	at(emitter, pc, RED_ZONE + 8);
	EMIT(emitter, 0xff, 0x15, U32(0)); // call [gate]
	emit_constant(emitter, (uint64_t)gate);
	emit_bytes(emitter, &request, sizeof request);
	return emitter_here(emitter) - sizeof request;
}

void emit_link(struct emitter *emitter, uint8_t *site, uint64_t pc, enum way way)
{
	int depth = call_depth(way);
	emitter_aim(emitter, site, emitter_here(emitter));
	at(emitter, pc, depth);
	EMIT(emitter, 0xff, 0x25, U32(0)); // jmp [slot]
	uint64_t *slot = emit_constant(emitter, (uint64_t)emitter_here(emitter));
	call_gate(emitter, pc, depth,
		  (struct request){REQUEST_LINK, .site = site, .slot = slot, .way = way});
}

const uint8_t *emit_changed(struct emitter *emitter, uint64_t pc)
{
	const uint8_t *start = emitter_here(emitter);
	at_borrowing(emitter, pc, RED_ZONE + 8, RCX, 0);
	give_back(emitter, pc, 0, RCX);
	emit_link(emitter, emit_jump(emitter, pc), pc, WAY_CHANGED);
	return start;
}

// No flag changes: the next version may read one that this does not.
void emit_comparison(struct emitter *emitter, uint64_t pc, uint64_t start, uint64_t end,
		     const uint8_t *if_changed)
{
	borrow(emitter, pc, 0, RCX);
	for (uint64_t size = end - start < 4 ? 1 : 4, next = start; next < end; next += size) {
		uint64_t place = next + size <= end ? next : end - size;
		uint32_t now = 0;
		memcpy(&now, (const void *)place, size);
		EMIT(emitter, 0x48, 0xb9, U64(place)); // mov rcx, place
		if (size == 1)
			EMIT(emitter, 0x0f, 0xb6, 0x09); // movzx ecx, byte [rcx]
		else
			EMIT(emitter, 0x8b, 0x09);     // mov ecx, [rcx]
		EMIT(emitter, 0x8d, 0x89, U32(-now));  // lea ecx, [rcx - now]
		EMIT(emitter, JRCXZ, 5, 0xe9, U32(0)); // jmp, unless that is 0
		emitter_aim(emitter, emitter_here(emitter) - sizeof(int32_t), if_changed);
	}
	give_back(emitter, pc, 0, RCX);
}

static uint8_t *emit_short(struct emitter *emitter, uint8_t opcode)
{
	EMIT(emitter, opcode, 0);
	return emitter_here(emitter);
}

static void aim_short_here(const struct emitter *emitter, uint8_t *after)
{
	if (!emitter->is_full)
		after[-1] = emitter_here(emitter) - after;
}

// The instruction overwrites rcx and r11, so they are free.
void emit_system_call(struct emitter *emitter, const struct op *op)
{
	uint64_t next = op->pc + op->size;
	at(emitter, op->pc, 0);
	EMIT(emitter, 0x49, 0xbb, U64((uint64_t)system_calls_watched)); // mov r11, table
	EMIT(emitter, 0x0f, 0xb7, 0xc8);                                // movzx ecx, ax
	EMIT(emitter, 0x41, 0x0f, 0xb6, 0x0c, 0x0b);                    // movzx ecx, [r11 + rcx]
	uint8_t *to_plain = emit_short(emitter, JRCXZ);
	uint8_t *start = call_gate(emitter, op->pc, 0, (struct request){0});
	struct request request = {REQUEST_SYSTEM_CALL, .forking = emitter_here(emitter) - start};

	at(emitter, op->pc, 0);
	EMIT(emitter, 0x0f, 0x05);
	at(emitter, next, 0);
	EMIT(emitter, 0x48, 0x89, 0xc1); // mov rcx, rax
	uint8_t *to_child = emit_short(emitter, JRCXZ), *to_done = emit_short(emitter, SHORT_JMP);
	aim_short_here(emitter, to_child);
	emit_far_jump(emitter, next, next);

	aim_short_here(emitter, to_plain);
	request.plain = emitter_here(emitter) - start;
	at(emitter, op->pc, 0);
	EMIT(emitter, 0x0f, 0x05);

	aim_short_here(emitter, to_done);
	request.done = emitter_here(emitter) - start;
	at(emitter, next, 0);
	EMIT(emitter, 0x48, 0xb9, U64(next)); // mov rcx, next
	if (!emitter->is_full)
		memcpy(start, &request, sizeof request);
}
