// Keeps the profile when a job renames or removes the directory that holds it. Processes that
// cannot find raw/ then write through a spare directory in /tmp, and so never make a directory
// that the job has just removed.
#pragma once

#include "launch/output.h"

struct spare {
	char *directory; // NULL if there is none
	int raw;         // a descriptor of raw/, which follows a rename
};

void spare_init(struct spare *spare, const struct output *output);
void spare_deinit(struct spare *spare);

// After the job: points `output` to where the profile is now, and moves the spare files there.
// Returns whether its directory had been removed.
bool spare_recover(struct spare *spare, struct output *output, bool is_still_used);
