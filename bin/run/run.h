// One run of the user's command, plain or counted.
#pragma once

#include "bin/run/request.h"
#include "launch/child.h"
#include "launch/output.h"
#include "launch/spare.h"

struct launch {
	const struct request *request;
	const struct rank_form *form; // NULL unless every rank has a sample-run of its own
	struct job job;
	struct output output;
	struct spare spare;
	struct child_end end;
	bool counted, has_second_run;
};
typedef struct launch Launch;

// Claims a directory and sets the environment. The run is a counted one if `counted_into` names a
// profile's directory.
bool launch_init(struct launch *launch, const struct request *request, const struct rank_form *form,
		 const char *counted_into, GError **error);
void launch_deinit(struct launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_deinit)

// Runs the command and records in its directory how it ended; a rank becomes the command instead.
// Fails if it cannot be started. Either way `end` has the status to exit with.
bool launch_run(struct launch *launch, const GArray *redirections, GError **error);
