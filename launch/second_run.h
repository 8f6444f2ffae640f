// The counted run that follows the plain one under --count, and the one of --count-into.
#pragma once

#include "launch/conclusion.h"

#include <sys/types.h>

struct second_run {
	bool is_possible;
	off_t input_offset; // where standard input stood, or -1 if it is no file
};

// Before the first run: says that the command runs twice, or why it will not.
void second_run_announce(struct second_run *second, const struct request *request);

// Runs the command again, unless the first run went badly, and brings the conclusion up to date.
// Returns whether Ctrl-C ended it.
bool second_run_perform(const struct second_run *second, const struct launch *first,
			struct conclusion *conclusion);

// The directory of the profile that --count-into names, if it can take counts now. A rank only
// looks at the files' names, as all the others are doing the same. The caller frees it.
char *second_run_find_profile(const struct request *request, const char *path, bool as_rank,
			      GError **error);
