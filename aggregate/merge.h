// Merges the raw files of one run into a profile in memory. Changes nothing on disk.
#pragma once

#include "aggregate/profile.h"

// A file that cannot be read costs only its process, and leaves a note. Fails only if the
// directory cannot be listed. `source_directories` may be NULL.
struct profile *merge_raw(const char *raw_directory, char *const *source_directories,
			  GError **error);

// The paths of the raw files, in order.
GPtrArray *list_raw_files(const char *directory, GError **error);

// Changes whenever the raw files do; NULL if there is no such directory.
char *raw_stamp(const char *raw_directory);
