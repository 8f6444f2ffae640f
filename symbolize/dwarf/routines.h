// Describes a routine as the user wrote it, from its DWARF entry, its linker name, or both.
#pragma once

#include "symbolize/dwarf/lines.h"
#include "symbolize/elf/symbol_table.h"
#include "symbolize/symbolize.h"

struct routines {
	struct lines *lines;
	struct symbol_table *symbols;
	GHashTable *known; // the position of an abstract entry to its struct routine
	bool has_go;       // Go's linker made the file
};

void routines_init(struct routines *routines, struct lines *lines, struct symbol_table *symbols);
void routines_deinit(struct routines *routines);

// For an inlined call or a function whose code is in `unit`. The name is NULL if it has none.
struct routine routine_from_entry(struct routines *routines, struct unit *unit, Dwarf_Die *entry);
// For a compiled function. `unit` and `entry` may be NULL.
struct routine routine_from_symbol(struct routines *routines, const char *linker_name,
				   struct unit *unit, Dwarf_Die *entry);

// What compiled a function's source; NULL if unknown. `entry` may be NULL.
const char *routine_producer(struct routines *routines, struct unit *unit, Dwarf_Die *entry);

// An attribute of an entry or of the entries that it is an instance of; NULL, 0 or false if absent.
const char *entry_string(Dwarf_Die *entry, unsigned attribute_name);
int entry_number(Dwarf_Die *entry, unsigned attribute_name);
bool entry_flag(Dwarf_Die *entry, unsigned attribute_name);

enum language {
	LANGUAGE_UNKNOWN,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_FORTRAN,
	LANGUAGE_GO, // its names hold dots that start no suffix: "main.(*grid).sweep"
};

// `root` may be NULL.
enum language language_of_unit(Dwarf_Die *root);
