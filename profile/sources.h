// Finds source files, where the debug information says or where they have been moved.
#pragma once

#include "base/files.h"
#include "profile/profile.h"

#define SOURCE_CHANGED "changed after the program was built, so its lines may have moved"

// Reads the file's text, from under one of `directories` (which may be NULL) if it is there.
// Otherwise, or if the file is newer than `built_ns` (0 if unknown), sets its problem.
void source_load(struct profile *profile, int file, char *const *directories, uint64_t built_ns);
