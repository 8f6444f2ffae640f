// The counted run that follows the plain one under --count, and the one of --count-into.
#pragma once

#include "bin/run/post_run.h"
#include "launch/inputs.h"

struct second_run {
	bool is_possible;
	struct inputs inputs;
	int status;       // not 0 if it was cut short or failed
	bool interrupted; // by Ctrl-C
};
typedef struct second_run SecondRun;

// Before the first run: says that the command runs twice, or why it will not.
void second_run_init(struct second_run *second, const struct request *request);
void second_run_deinit(struct second_run *second);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SecondRun, second_run_deinit)

// Merges the first run, and runs the command again unless the first went badly or its input cannot
// be repeated. Returns how that merge ended.
enum post_run second_run_perform(struct second_run *second, struct launch *first);

// The directory of the profile that --count-into names, if it can take counts now. A rank only
// looks at the files' names, as all the others are doing the same. The caller frees it.
char *second_run_find_profile(const struct request *request, const char *path, bool as_rank,
			      GError **error);
