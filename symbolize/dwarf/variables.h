// Finds where the variables in scope keep their data, from the addresses that a sample has kept.
#pragma once

#include "symbolize/dwarf/scopes.h"

struct variable_search {
	uint64_t pc, bias;
	const GArray *held; // struct held_address
	GStringChunk *strings;
	GArray *found; // struct code_variable
};

// Adds those of a scope, and then those of the scopes that it was inlined into.
void variables_find(const struct variable_search *search, struct scope *scope);
