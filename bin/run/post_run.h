// What follows a run: the merge, the summary and the page. A worker does these, so that nothing
// that goes wrong here changes the exit status, which is the program's.
#pragma once

#include "bin/run/run.h"

enum conclusion {
	CONCLUSION_SAVED,
	CONCLUSION_NOT_SAVED,
	CONCLUSION_RUNNING,
	// After these two, a line has said why there is no more to do.
	CONCLUSION_FAILED,
	CONCLUSION_INTERRUPTED, // by Ctrl-C
};

// Merges what has been recorded in the launch's profile. If a plain run recorded nothing, says so
// and removes its directory.
enum conclusion conclusion_merge(const struct launch *launch);
// The same, and then prints the summary and leaves the page.
enum conclusion conclusion_print(const struct launch *launch);

// The sample-report command for a profile, ready to be pasted.
void conclusion_print_command(const char *lead, const char *directory, const char *options);
