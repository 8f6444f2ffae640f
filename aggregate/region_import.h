// The named regions of a raw file.
#pragma once

#include "aggregate/interner.h"
#include "aggregate/profile.h"
#include "aggregate/raw_reader.h"

// Adds a process's regions to the profile. Returns their ids by raw number, which the caller frees.
int *regions_import(struct profile *profile, struct interner *ids, const struct raw_process *raw);
