// The process's resident memory over time, in a bounded number of readings. Signal-safe; for the
// thread that writes the raw file.
#pragma once

#include "sampler/safe/output/raw_writer.h"

// Takes a reading if one is due. Returns whether the memory has grown so much since the last write
// that another is due, as the kernel may be about to kill the process.
bool resident_watch(void);
// Returns the peak so far in KiB, or 0 if it is not known.
uint64_t resident_write(struct raw_writer *writer, bool whole);
void resident_after_fork(void);
