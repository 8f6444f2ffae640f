// An invented call tree over the instructions of a real binary.
#pragma once

#include "symbolize/elf/elf_file.h"

enum {
	PHASES = 4, // kinds of step, each with call sites of its own
	REMESH_LEAVES = 8,
};

enum call {
	IRECV,
	ISEND,
	WAITALL,
	ALLREDUCE,
	CALLS
};

struct place {
	int parent; // -1 at the top, and otherwise an earlier place
	uint64_t address;
	bool is_leaf;
};

struct program {
	struct elf_file *file;
	GArray *places;
	int callers[PHASES][CALLS];
	int remesh[REMESH_LEAVES]; // the work that makes a rank late now and then
	int first_of_solver;       // all places from here on belong to the ordinary work
};

// With at least that many places.
bool program_init(struct program *program, const char *path, int places, GError **error);
void program_deinit(struct program *program);

static inline const struct place *program_place(const struct program *program, int index)
{
	return &g_array_index(program->places, struct place, index);
}
