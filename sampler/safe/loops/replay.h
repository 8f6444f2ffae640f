// Does a loop's address arithmetic for a few trips, from the registers at a sample, to see where
// its loads and stores go (docs/internals/loops.md). Branches are not evaluated. Only for the
// helper thread.
#pragma once

#include "format/raw.h"
#include "sampler/safe/loops/capture.h"
#include "sampler/safe/loops/cycle.h"

enum {
	REPLAY_MOST_ACCESSES = 1024,
	REPLAY_MOST_POINTERS = 64
};

struct replayed_access {
	uint64_t pc;
	uint64_t address; // in the first trip; 0 if not known
	int64_t step;     // from one trip to the next, if it is RAW_STRIDED
	uint16_t bytes;
	enum raw_pattern pattern;
	bool is_store;
	bool is_carried; // a floating-point number passes through it to a later trip
};

struct replay {
	struct cycle cycle;
	uint64_t trips_left;         // + 1; 0 if not known
	uint32_t constant_registers; // that no trip changes
	uint32_t access_count, pointer_count;
	struct replayed_access accesses[REPLAY_MOST_ACCESSES];
	uint64_t pointers[REPLAY_MOST_POINTERS]; // words that the first trip has loaded
};

// False if the sample is in no loop that can be replayed.
bool replay_run(struct replay *replay, const struct capture *capture);
