// The named regions of a raw file.
#pragma once

#include "aggregate/raw/reader.h"
#include "base/interner.h"
#include "profile/profile.h"

// Adds a process's regions to the profile. Returns their ids by raw number, which the caller frees.
int *regions_import(struct profile *profile, struct interner *ids, const struct raw_process *raw);
