// Copies the user's own program and libraries beside the raw files, as the job may remove or
// rebuild them before the merge reads their names. In a container it copies the others too. The
// first process to come makes the copy for all. Signal-safe; one caller at a time.
#pragma once

#include <stdint.h>

// With the value of ENV_MOUNTS, or 0.
void binary_copies_init(uint64_t mounts);
// Of the modules that have no copy yet, as many as the time so far pays for.
void binary_copies_make(void);
