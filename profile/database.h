// profile.db: a profile as an SQLite file (docs/internals/profile-format.md).
#pragma once

#include "profile/profile.h"

// Writes under another name and renames, so `path` is whole or untouched, also after a crash.
bool database_write(const struct profile *profile, const char *path, GError **error);

// Each thread's values are most of the file, and needed only to select ranks or threads.
// Every id in the result is in range.
struct profile *database_read(const char *path, bool with_values, GError **error);
