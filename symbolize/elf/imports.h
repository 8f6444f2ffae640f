// The functions that a file reaches through its GOT, and the PLT stubs that jump to them.
#pragma once

#include "symbolize/elf/elf_file.h"

struct import {
	const char *name;    // NULL for an ifunc of the file's own
	uint64_t definition; // the function, or its ifunc resolver, if it is in this file; else 0
};

struct imports {
	GHashTable *slots; // the address of a GOT slot to its struct import
	GArray *stubs;     // range map of struct import
};

void imports_init(struct imports *imports, const struct elf_file *file);
void imports_deinit(struct imports *imports);
