// The edges of a flow graph whose counts give a loop's entries and trips.
#pragma once

#include "symbolize/loops/nest.h"

// `published` maps each machine loop to its struct code_loop, which several may share. Returns an
// array of struct loop_edge.
GArray *loop_edges_find(const struct loop_forest *forest, GHashTable *published,
			const struct elf_file *file);
