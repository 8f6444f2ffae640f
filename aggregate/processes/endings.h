// The endings of processes that their own files do not tell.
#pragma once

#include "aggregate/processes/table.h"

#define NO_PROFILE_UNDER_VALGRIND                                                                  \
	"A program under Valgrind has no profile: it runs on a simulated CPU, which is not "       \
	"sampled."

// Notes each exec that no file follows, and takes unseen endings from whoever waited for them.
// After ranks_follow_lineage.
void endings_settle(struct process_table *table);
