// Source files and lines, from the line tables. Paths are interned: equal ones are one pointer.
#pragma once

#include "symbolize/dwarf/units.h"

struct lines {
	struct units *units;
	GStringChunk *strings;
	GHashTable *paths; // libdw's string, by its address, to the full path
};

struct line_row {
	const char *file; // NULL, and line 0, if unknown
	int line, column;
	uint64_t start; // the address where the row begins
};

void lines_init(struct lines *lines, struct units *units, GStringChunk *strings);
void lines_deinit(struct lines *lines);

// Of a name that libdw gave for one of the unit's files. NULL gives NULL.
const char *lines_full_path(struct lines *lines, struct unit *unit, const char *name);
// `unit` may be NULL.
struct line_row lines_find(struct lines *lines, struct unit *unit, uint64_t address);
// The file in an entry's DW_AT_decl_file or DW_AT_call_file, or NULL.
const char *lines_file_of(struct lines *lines, Dwarf_Die *entry, unsigned attribute_name);
