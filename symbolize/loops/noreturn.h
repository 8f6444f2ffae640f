// Tells which calls never return. What follows such a call is unrelated code, and an edge to it
// would make loops that the program does not have.
#pragma once

#include "base/interner.h"
#include "symbolize/elf/symbol_table.h"
#include "symbolize/instructions/decode.h"

struct noreturn {
	const struct symbol_table *symbols;
	struct interner verdicts; // by the function's address
};

// False when in doubt.
bool noreturn_call(struct noreturn *noreturn, const struct instruction *call);
