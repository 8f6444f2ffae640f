// Finds the newest file from before the counted run that the program reads or looks for. If the
// plain run wrote that file, as it does a restart file, the two runs may do different work.
// Signal-safe.
#pragma once

#include "sampler/count/gate.h"

// `directory` is the counted run's.
void inputs_init(const char *directory);
// Before a system call that opens, reads or examines a file.
void inputs_note(const struct gate_frame *frame);
// "" if there is none.
const char *inputs_newest(uint64_t *mtime_ns);
