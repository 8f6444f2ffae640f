// Shows how far a long merge has come, on one line of standard error, if that is a terminal.
#pragma once

#include <stddef.h>

// As `progress` in struct merge_options.
void progress_show(const char *stage, size_t done, size_t total);
