// The instructions that a counted run executed: each decoded once, and counted for one thread at a
// time or for all together.
#pragma once

#include "aggregate/places/places.h"
#include "aggregate/raw/reader.h"
#include "profile/work.h"

struct executed_instruction {
	uint64_t address;
	struct operation operation;
	const struct symbol *symbol;
	int module;
	int next;     // the one that follows it in memory, or NONE until that is needed
	int location; // of its own, or NONE
	int64_t runs, falls, repeats; // `falls` are the times that a branch was not taken
};

struct executed {
	struct places *places;
	GArray *instructions;
	struct interner starts; // by module and address
	struct interner branch_ends;
	int undecoded; // blocks that hold something else than instructions
};

void executed_init(struct executed *executed, struct places *places);
void executed_deinit(struct executed *executed);

// `modules` has the profile's id, or NONE to leave it out, of each of the process's code modules.
void executed_add(struct executed *executed, const struct raw_thread *thread, const int *modules);
// Sets all counts to 0.
void executed_reset(struct executed *executed);

static inline struct executed_instruction *executed_at(const struct executed *executed, int index)
{
	return &g_array_index(executed->instructions, struct executed_instruction, index);
}

// NONE if it never ran.
int executed_find(struct executed *executed, int module, uint64_t address);
// How often it went to its target.
int64_t executed_taken(const struct executed_instruction *instruction);

// Of one execution, and of all the elements that a `rep` moved.
struct work operation_work(const struct operation *operation);
struct work executed_repeats(const struct executed_instruction *instruction);
