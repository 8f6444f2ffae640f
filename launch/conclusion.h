// What follows a run: the merge, the summary and the page. Nothing that goes wrong here changes the
// exit status, which is the program's.
#pragma once

#include "launch/run.h"

struct conclusion {
	struct profile *profile; // or NULL
	GError *error;
};
typedef struct conclusion Conclusion;

// Merges what the run recorded, in place of an earlier result. If a plain run recorded nothing,
// says so and removes its directory.
void conclusion_merge(struct conclusion *conclusion, const struct launch *launch);
void conclusion_clear(struct conclusion *conclusion);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conclusion, conclusion_clear)

void conclusion_print(const struct conclusion *conclusion, const struct launch *launch);
// The sample-report command for a profile, ready to be pasted.
void conclusion_print_command(const char *lead, const char *directory, const char *options);
