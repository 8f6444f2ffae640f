// How to get from a frame to its caller, learned once for each address from libunwind.
// Signal-safe, but libunwind takes locks: callers hold the lock in frames.c.
#pragma once

#include "sampler/safe/stacks/modules.h"

#include ARCH_LIBUNWIND_HEADER

enum rule_kind {
	RULE_NONE,
	RULE_STEP,
	RULE_OUTERMOST,
	RULE_SIGNAL,
	RULE_TO_DERIVE // there is no table, and no walk has come here yet
};
enum recipe_kind {
	RECIPE_UNKNOWN,
	RECIPE_SUM,
	RECIPE_LOAD
};
enum {
	BASE_CALLER_SP = ARCH_REGISTERS
};

// A register's value in the caller: base + offset, or what is stored there.
struct recipe {
	int32_t offset;
	uint8_t base, kind;
};

struct rule {
	struct recipe sp, pc, kept[ARCH_KEPT];
	uint32_t offset_in_function; // of the address that the rule is for
	int16_t sp_addend;           // after a load
	uint8_t kind;
	bool is_derived; // from the instructions, as there is no table
};

// The privately loaded libunwind. Until `space` is set, no rule can be learned.
struct libunwind {
	unw_addr_space_t space;
	int (*init_remote)(unw_cursor_t *, unw_addr_space_t, void *);
	int (*step)(unw_cursor_t *);
	int (*get_reg)(unw_cursor_t *, unw_regnum_t, unw_word_t *);
	int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
			    void *);
};
extern struct libunwind libunwind;
extern unw_accessors_t rule_accessors;

// Whether the code that a signal handler returns to starts there.
bool rule_is_signal_return(uint64_t address);
struct rule rule_learn(const struct module *module, uint64_t pc);
