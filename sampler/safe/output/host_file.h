// Keeps this process's part of its host's file up to date (format/host_file.h). The helper thread
// holds the file open, so that a write out of turn asks nothing of a metadata server.
// Signal-safe; one caller at a time.
#pragma once

#include "sampler/safe/output/snapshot.h"

bool host_file_is_open(void);
// Opens it anew, which finds out if it was removed, and shows other NFS clients what was written.
void host_file_open(const struct status *status);
// Returns whether the open file holds a snapshot of this process, if only an earlier one.
bool host_file_save(struct raw_writer *writer, const char *stem, const struct status *status);
// In a forked child.
void host_file_forget(void);
