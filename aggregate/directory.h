// A profile's directory: raw/ while the job runs, and profile.db once it is merged.
#pragma once

#include "aggregate/merge.h"

// Merges raw/, writes profile.db unless the job is still running, and then removes raw/ if the run
// is whole and has its names. Then does the same with counted/, unless that is still running. If
// only the writing fails, returns the profile and sets the error too.
struct profile *directory_merge(const char *directory, const struct merge_options *options,
				GError **error);

// Opens a directory or a profile.db, merging first if raw/ or counted/ holds news. A merge that
// cannot be saved leaves a note.
struct profile *profile_open(const char *path, bool with_values,
			     const struct merge_options *options, GError **error);

// Fails if permissions hide whether the directory is a profile.
bool directory_is_readable(const char *directory, GError **error);
// Whether it has a profile.db, or a run has claimed it.
bool directory_is_profile(const char *directory);

// The profile in the current directory that was written last.
char *profile_find_newest(GError **error);
