// What the user asked of sample-run.
#pragma once

#include "aggregate/directory.h"
#include "launch/environment.h"

struct request {
	char **command;
	const char *installation;
	const char *output; // or NULL
	struct sampling sampling;
	struct merge_options merge;
	bool quiet;
};
