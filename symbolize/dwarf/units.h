// The compilation units of a binary: which one holds an address, and where its functions are.
// Opening reads only each unit's first entry; the rest is indexed when it is first needed.
#pragma once

#include "symbolize/elf/debug_files.h"

struct unit {
	Dwarf_Die head;    // has the ranges and the line table
	Dwarf_Die root;    // has the entries: `head` again, or the unit in a .dwo file
	GArray *entries;   // routines, classes, namespaces and modules, in the file's order
	GArray *functions; // range map of indices into `entries`
};

struct units {
	struct debug_files *files;
	const GArray *code;
	GArray *by_address;    // range map of struct unit
	GHashTable *by_handle; // Dwarf_CU to struct unit
	GPtrArray *all;
};

void units_init(struct units *units, struct debug_files *files, const struct elf_file *binary);
void units_deinit(struct units *units);

// The unit that an entry or attribute with this handle lies in.
struct unit *units_holding(struct units *units, Dwarf_CU *handle);

bool units_find_function(struct units *units, struct unit *unit, uint64_t address,
			 Dwarf_Die *function);
// The routine, class, namespace or module around another of these; false at the top.
bool units_find_parent(struct units *units, const Dwarf_Die *entry, Dwarf_Die *parent);
// Adds an entry's address ranges to a range map, except those of code that the linker dropped.
void units_add_ranges(const struct units *units, Dwarf_Die *entry, GArray *map, void *value);
