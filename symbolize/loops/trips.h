// What one trip of a machine loop runs, and which instructions run equally often.
#pragma once

#include "symbolize/loops/nest.h"

struct trips {
	const struct elf_file *file;
	const char *(*callee_name)(void *binary, const struct instruction *call);
	void *binary;
	GHashTable *by_loop;  // struct machine_loop to struct code_trip
	GHashTable *by_block; // struct block to its steps
};

// The first three members must be set.
void trips_init(struct trips *trips);
void trips_deinit(struct trips *trips);

// As binary_trip and binary_steps.
const struct code_trip *trips_find(struct trips *trips, const struct loop_forest *forest,
				   uint64_t address);
const GArray *trips_find_steps(struct trips *trips, const struct loop_forest *forest,
			       uint64_t address);
