// The copies of each module, by original address. Copies are never freed: a thread may be in one.
// Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/cache.h"
#include "sampler/count/layout.h"
#include "sampler/safe/stacks/modules.h"

// How control arrives, each with its own state of the stack. The first two are landings, which
// check that they are the one that is meant.
enum way {
	WAY_JUMP = LANDING_JUMP,
	WAY_RETURN = LANDING_RETURN,
	WAY_CALL,
	WAY_PUSHING_CALL, // to code that begins with a push, whose slot the real call may use
	WAY_BRANCH,       // with nothing to undo
	WAYS,
	LANDING_KINDS = WAY_CALL,
	WAY_CHANGED = WAYS, // as a branch, from a copy of generated code that is out of date
};

struct entry {
	uint64_t pc;
	uint8_t *code[WAYS];
	bool is_chained[LANDING_KINDS];
	uint8_t versions;   // of generated code
	struct entry *next; // of the unit
};

struct unit {
	struct module *module;
	struct map entries;
	struct entry *first_entry;
	struct chunk *chunk; // the one being filled
	// Code that the program may write to is not copied.
	uint64_t writable_start, writable_end;
	bool has_restartable_sequences;
};

// How many modules, from the first on, stay loaded: they could not be found again.
extern uint32_t units_lasting;

// NULL for generated code, and without memory.
struct unit *units_find(uint64_t pc);
bool unit_may_copy(const struct unit *unit, uint64_t pc, uint64_t size);
// Adds it if it is new. NULL without memory.
struct entry *unit_entry(struct unit *unit, uint64_t pc);
// NULL if that way to `pc` has no code yet.
uint8_t *unit_code(const struct unit *unit, uint64_t pc, enum way way);
// The first code for a way stays. Does nothing for NULL, or without memory.
void unit_set_code(struct unit *unit, uint64_t pc, enum way way, uint8_t *code);

// Its code is copied anew.
void unit_discard(struct unit *unit);

// The modules there are going away. Their copies serve again if they come back to the same place.
void units_unload(uint64_t start, uint64_t end);
// The code there may change, so its modules are copied anew.
void units_discard(uint64_t start, uint64_t end);
// As units_discard, for an mprotect.
void units_protect(uint64_t start, uint64_t end, bool writable, uint64_t caller_pc);
// Code that ran uncounted may have made writable code read-only again.
void units_recheck_protection(void);
// From now on no code is copied.
void units_make_all_writable(void);
// Needs no lock.
bool units_have_code_in(uint64_t start, uint64_t end);
