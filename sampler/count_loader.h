// Loads libsample-count.so, in the second run of --count alone.
#pragma once

#include <link.h>

void count_loader_load(const struct dl_phdr_info *executable);
// For a thread that a library's constructor has started before ours ran, such as a BLAS's worker.
void count_loader_await(void);
