// Finds and opens a binary's debug information: in the binary, or in a separate file named by build
// ID or debug link, and in the file that dwz shares among several. Only local files are read.
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/elf/elf_file.h"

struct debug_files {
	struct elf_file *separate, *shared; // NULL if not needed or not found
	Dwarf *dwarf, *shared_dwarf;        // NULL without usable debug information
	Elf *symbols;                       // from .gnu_debugdata, or NULL
	void *symbols_image;
	char *directory; // of the file that holds `dwarf`
	char *problem;   // see binary_problem
};

void debug_files_init(struct debug_files *files, const struct elf_file *binary);
void debug_files_deinit(struct debug_files *files);

// Finds the unit in a .dwo file that a skeleton stands for, or notes why it cannot.
bool debug_files_split_unit(struct debug_files *files, Dwarf_Die *skeleton, Dwarf_Die *split);
// Notes a problem, unless there is one already.
void debug_files_complain(struct debug_files *files, const char *format, ...) G_GNUC_PRINTF(2, 3);

// From the .build-id folders of SAMPLE_DEBUG_DIRS and the system, or NULL. The caller closes it.
struct elf_file *debug_files_find_by_id(const char *build_id);
