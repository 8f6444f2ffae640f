// The machine code that stands for each kind of instruction in a copy, with the points that lead
// back from it. None changes a flag that may be read, or touches the red zone.
// Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/blocks.h"
#include "sampler/count/ops.h"
#include "sampler/count/units.h"

// Appends to a chunk. Nothing can be reached or recovered until emitter_finish.
struct emitter {
	struct chunk *chunk;
	uint32_t used, point_count, constant_bytes;
	bool is_full;
};

struct emitter emitter_begin(struct chunk *chunk);
// False if it did not fit.
bool emitter_finish(const struct emitter *emitter);
uint8_t *emitter_here(const struct emitter *emitter);

enum {
	ADD_RCX = 0
};

// Adds `amount` to a counter, while the program is at `pc`.
void emit_count(struct emitter *emitter, uint64_t pc, int counter, int amount, bool keep_flags);
// Any instruction that does not branch.
void emit_plain(struct emitter *emitter, const struct op *op);
void emit_alignment(struct emitter *emitter, uint64_t pc, unsigned boundary);

// These return their rel32, for emitter_aim. Those with a counter count too, more cheaply than
// emit_count can where the flags must be kept. WAY_PUSHING_CALL takes none.
uint8_t *emit_jump(struct emitter *emitter, uint64_t pc);
uint8_t *emit_branch(struct emitter *emitter, const struct op *op, bool is_opposite);
uint8_t *emit_call(struct emitter *emitter, const struct op *op, enum way way, int counter);
// False if the code is out of reach.
bool emitter_aim(const struct emitter *emitter, uint8_t *site, const uint8_t *code);

// A return, or an indirect jump or call.
void emit_indirect(struct emitter *emitter, const struct op *op, int counter);
void emit_system_call(struct emitter *emitter, const struct op *op);
// Goes on at `address` while the program is at `pc`.
void emit_far_jump(struct emitter *emitter, uint64_t pc, uint64_t address);
// Has the gate find the copy of `pc` and aim the site at it.
void emit_link(struct emitter *emitter, uint8_t *site, uint64_t pc, enum way way);

// While the program is at `pc`: falls through if the bytes from `start` to `end` are still what
// they are now, and else goes to what emit_changed has returned, which asks the gate for another
// version.
void emit_comparison(struct emitter *emitter, uint64_t pc, uint64_t start, uint64_t end,
		     const uint8_t *if_changed);
const uint8_t *emit_changed(struct emitter *emitter, uint64_t pc);

// Undoes what the way has done to the stack, and falls through. Returns its start.
uint8_t *emit_arrival(struct emitter *emitter, uint64_t pc, enum way way);
// A landing that is closed, or not the one meant, passes on to the next.
void landing_set_open(uint8_t *landing, bool is_open);
void landing_set_next(uint8_t *landing, uint64_t next);
