// Tells which calls never return. What follows such a call is unrelated code, and an edge to it
// would make loops that the program does not have.
#pragma once

#include "symbolize/elf/symbol_table.h"
#include "symbolize/instructions/decode.h"

struct noreturn {
	const struct symbol_table *symbols;
	GHashTable *verdicts; // by the function's address
};

void noreturn_init(struct noreturn *noreturn, const struct symbol_table *symbols);
void noreturn_deinit(struct noreturn *noreturn);

// False when in doubt.
bool noreturn_call(struct noreturn *noreturn, const struct instruction *call);
