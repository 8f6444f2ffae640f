// The ranks that a launcher started, each a sample-machine or each a sample-merge.
#pragma once

#include "aggregate/parallel/team.h"
#include "machine/link.h"
#include "machine/trials.h"

struct ranks {
	const struct link *link; // NULL for a process on its own
	struct link_place place;
};

// Starts MPI if a launcher started several processes. `family` is "openmpi", "mpich", or NULL for
// the launcher's.
bool ranks_init(struct ranks *ranks, const char *family, GError **error);
void ranks_deinit(struct ranks *ranks);
// After ranks_init failed: makes sure that the launcher ends the other ranks. May not return.
void ranks_give_up(void);
// Whether this installation was built with that MPI. Its hosts may still lack the MPI itself.
bool ranks_can_use(const char *family);

// Of the world. Stopping it takes the place of ranks_deinit.
struct team ranks_team(const struct ranks *ranks);
// Of size 0 if this rank is not in it.
struct workers ranks_workers(const struct ranks *ranks, enum group group);
