// Every code address that a stack has held, with its module and unwind rule. Shared by all
// threads, and read without a lock. Signal-safe.
#pragma once

#include "sampler/safe/stacks/rule.h"

struct frame {
	uint64_t pc;           // inside the instruction: one less than a return address
	struct module *module; // NULL for unknown code
	struct frame *caller;  // the last one seen, which saves most look-ups
	uint32_t index;
	uint8_t role; // belongs to call_sites.c
	struct rule rule;
};

enum {
	FRAME_UNKNOWN = 0 // the index that stands for all code outside any module
};

// Where the dynamic linker is loaded: its entry point has no unwind table, and ends stacks.
extern uint64_t frames_linker_bias;

extern struct map frames_by_pc, frames_generated;
// NULL, with the loss counted, if the address cannot be learned now.
struct frame *frames_learn(uint64_t pc);
// The same with another method, which runs under the lock and on a stack of its own.
void *frames_learn_by(void *(*method)(uint64_t), uint64_t argument);
// For such a method: a frame without a rule, which frames_find does not find. NULL at a limit.
struct frame *frames_add(struct module *module, uint64_t pc);

static inline bool frame_is_at(const struct frame *frame, uint64_t pc)
{
	return frame && frame->pc == pc && LOAD(frame->module->loaded);
}

static inline struct frame *frames_find(uint64_t pc)
{
	struct frame *frame = pc ? map_get(&frames_by_pc, pc) : NULL;
	return frame_is_at(frame, pc) ? frame : frames_learn(pc);
}

// For an address outside all modules that is known to hold code. It has no rule, as other code may
// take its place.
struct frame *frames_find_generated(uint64_t pc);

uint32_t frames_count(void);
struct frame *frames_at(uint32_t index);

// After a dlclose. Each call advances frames_generation.
extern uint32_t frames_generation;
void frames_forget_libraries(void);

// While there is a hold, nothing is learned. There is one from the start, until libunwind is
// loaded, and one around each fork, or the child could inherit one of libunwind's locks. Samples
// must not wait for it: fork waits for locks, such as malloc's, that a sampled thread may hold.
void frames_hold(void);
void frames_release(void);
void frames_release_in_child(void);
