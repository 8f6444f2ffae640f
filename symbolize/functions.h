// The pieces of code of one binary, each described once, when an address first falls in it.
#pragma once

#include "symbolize/loops/loops.h"

struct function {
	struct symbol symbol;
	struct piece piece;
	struct code_source source;
	struct scope *program; // the Fortran main program, if it was inlined into this, its `main`
	struct loops *loops;   // NULL until they are asked for
};

struct functions {
	struct routines *routines;
	struct source_files files;
	const char *module;   // for the names of pieces that have none
	GHashTable *by_start; // struct function
	GHashTable *openers; // an OpenMP body's address to a place that uses it; built on first use
};

void functions_init(struct functions *functions, struct routines *routines, const char *module);
void functions_deinit(struct functions *functions);

// Never NULL.
struct function *functions_find(struct functions *functions, uint64_t address);

// The function's own routine and each call inlined at `address`, as struct source_frame. The caller
// frees the array.
GArray *function_frames(const struct function *function, uint64_t address);
