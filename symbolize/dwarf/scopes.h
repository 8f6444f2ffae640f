// The tree of calls that were inlined into a function. A level is read when an address enters it.
#pragma once

#include "symbolize/dwarf/routines.h"

struct scope {
	struct scope *parent; // NULL for the function itself
	int depth;            // 0 for the function itself
	struct unit *unit;
	Dwarf_Die entry;
	const char *call_file; // where the parent calls it; NULL and 0 if unknown
	int call_line;
	GArray *by_address;  // range map of its children
	GPtrArray *children; // NULL until read
};

struct scope *scope_create(struct unit *unit, const Dwarf_Die *function);
void scope_destroy(struct scope *scope);

// The calls that were inlined directly into a scope, as struct scope.
const GPtrArray *scope_children(struct scope *scope, struct lines *lines);
// The innermost scope at `address`, at or below `scope`.
struct scope *scope_find(struct scope *scope, struct lines *lines, uint64_t address);
