// What follows a run: the merge, the summary and the page. A worker does these, so that nothing
// that goes wrong here changes the exit status, which is the program's.
#pragma once

#include "bin/run/run.h"

enum post_run {
	POST_RUN_SAVED,
	POST_RUN_NOT_SAVED,
	POST_RUN_RUNNING,
	// After a failure or an interruption, a line has said why there is no more to do.
	POST_RUN_FAILED,
	POST_RUN_INTERRUPTED, // by Ctrl-C
};

// Merges what has been recorded in the launch's profile. If a plain run recorded nothing, says so
// and removes its directory.
enum post_run post_run_merge(const struct launch *launch);
// The same, and then prints the summary and leaves the page.
enum post_run post_run_print(const struct launch *launch);

// The sample-report command for a profile, ready to be pasted.
void post_run_print_command(const char *lead, const char *directory, const char *options);
