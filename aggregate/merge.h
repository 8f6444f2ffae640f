// Merges the raw files of one run into a profile in memory. Changes nothing on disk.
#pragma once

#include "aggregate/parallel/team.h"
#include "profile/profile.h"

struct merge_options {
	char **source_directories; // or NULL
	bool keep_raw;
	struct team *team; // of which this is the first process, or NULL
	// Or NULL. `total` is 0 for a stage that counts nothing, and `stage` is NULL at the end.
	void (*progress)(const char *stage, size_t done, size_t total);
	char **binaries;    // files and directories with copies of programs and libraries; or NULL
	guint trace_window; // communication events to pair at a time; 0 for the default
};

static inline void merge_progress(const struct merge_options *options, const char *stage,
				  size_t done, size_t total)
{
	if (options->progress)
		options->progress(stage, done, total);
}

// A file that cannot be read costs only its process, and leaves a note. Fails only if the
// directory cannot be listed. `options` may be NULL.
struct profile *merge_raw(const char *raw_directory, const struct merge_options *options,
			  GError **error);
