// The named regions of a raw file.
#pragma once

#include "aggregate/import/nodes.h"

// Adds a process's regions to the profile. Returns their ids by raw number, which the caller frees.
int *regions_import(struct profile *profile, struct interner *ids, const struct raw_process *raw);
// A thread's own timers, by the profile's region + 1. The caller frees them.
struct raw_region_times *regions_timers(const struct thread_import *import);
