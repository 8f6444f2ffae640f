// Cuts a file's code into pieces without debug information: by its symbols, its PLT stubs and,
// where it has been stripped, its unwind tables.
#pragma once

#include "symbolize/elf/debug_files.h"
#include "symbolize/elf/imports.h"

struct piece {
	uint64_t start, end;
	const char *linker_name;   // among aliases, the one that a user would call; NULL if none
	const struct import *stub; // what it jumps to, if it is a PLT stub
};

struct symbol_table {
	const struct elf_file *file;
	struct imports imports;
	GArray *symbols;     // every defined symbol
	GArray *named;       // range map of linker names
	GArray *unsized;     // the same for symbols without a size, whose ends are inferred
	GArray *unwound;     // range map from .eh_frame
	GHashTable *by_name; // built on first use
	GHashTable *classes; // built on first use
};

void symbol_table_init(struct symbol_table *table, const struct elf_file *file,
		       const struct debug_files *debug_files);
void symbol_table_deinit(struct symbol_table *table);

// Always a piece that starts at or before `address`; an empty one outside the code.
struct piece symbol_table_find(const struct symbol_table *table, uint64_t address);
// The variable that holds an address; without a name if there is none.
struct piece symbol_table_find_data(const struct symbol_table *table, uint64_t address);
// The preferred alias of the function of that name, or NULL if there is no such function.
const char *symbol_table_alias(struct symbol_table *table, const char *linker_name);
// Whether a constructor, a virtual table or the like shows that a C++ name is a class.
bool symbol_table_has_class(struct symbol_table *table, const char *name);
bool symbol_table_defines(const struct symbol_table *table, const char *linker_name);
