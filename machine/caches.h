// How much data stays in each level of the caches, and not in the one before.
#pragma once

#include "analysis/models/machine.h"

#define FIRST_CPU_CACHES "/sys/devices/system/cpu/cpu0/cache"

// Bytes for each of `workers` that run at once, from the kernel's description of the caches in
// `directory`. 0 for a level that is not there, or too small to be told from the one before.
void caches_working_sets(const char *directory, int workers, size_t sizes[CACHE_LEVELS]);
