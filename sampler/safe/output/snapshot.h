// Turns the sampler's tables into records, while the program's threads go on. Signal-safe;
// one caller at a time.
#pragma once

#include "sampler/safe/output/raw_writer.h"

#include <stdbool.h>

struct status {
	enum raw_ending ending;
	int code;
	const char *program; // of an exec, or NULL
	uint64_t next_write_ns;
	bool is_turn; // this process may now ask things of the file system (turns.h)
};

// Writes what has changed since the last call or, if `whole`, everything.
void snapshot_write(struct raw_writer *writer, bool whole, const struct status *status);
