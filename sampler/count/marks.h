// Marks in a binary which say that its code must not run from a copy. Signal-safe, under the gate's
// lock or before counting starts.
#pragma once

#include <link.h>
#include <stdbool.h>

// Go's stacks are too small for the way into the copies.
bool marks_show_go(const struct dl_phdr_info *module);
// The kernel restarts such a sequence only at its original address.
bool marks_show_restartable_sequences(const char *path);
