// What each counter counts, and how that is written. Signal-safe.
#pragma once

#include "sampler/count/landings.h"
#include "sampler/safe/output/raw_writer.h"

enum {
	NO_COUNTER = -1
};

struct code_block {
	struct module *module;
	uint64_t pc;
	uint32_t size;
	enum raw_block_kind kind;
	// No code counts it: it has run as often as the blocks that follow only it.
	bool is_summed;
	int follows; // the earlier counter of such a block, or NO_COUNTER
};

// Returns its counter, or NO_COUNTER if none is left. Under the gate's lock.
int blocks_add(struct code_block block);
// Needs no lock, but one thread may write at a time.
void blocks_write(struct raw_writer *writer, struct counters *counters);
