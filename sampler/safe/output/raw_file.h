// Keeps this process's raw file up to date, or in a large job its part of its host's. A file of its
// own is open only during a write, which also makes the data visible to other NFS clients.
// Signal-safe; one caller at a time.
#pragma once

#include "sampler/safe/output/snapshot.h"

void raw_file_save(const struct status *status);
// In a forked child, which gets a file of its own.
void raw_file_forget(void);
