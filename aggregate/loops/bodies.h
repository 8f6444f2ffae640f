// Fills the tables of bodies and accesses, from the machine code and the replays
// (docs/internals/loops.md).
#pragma once

#include "aggregate/places/places.h"
#include "aggregate/raw/reader.h"

struct bodies {
	struct places *places;
	GPtrArray *processes; // struct replayed_process
	GHashTable *by_trip;  // struct code_trip to an array of struct loop_replay
};

void bodies_init(struct bodies *bodies, struct places *places);
void bodies_deinit(struct bodies *bodies);
void bodies_add_process(struct bodies *bodies, const struct raw_process *raw);
// The profile must have its rows.
void bodies_finish(struct bodies *bodies);
