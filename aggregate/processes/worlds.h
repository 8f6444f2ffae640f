// Tells apart the MPI jobs of one command: each start of a launcher, each MPI_Comm_spawn and each
// program that starts MPI by itself has a world of its own. Worlds that run one after the other
// share their rank numbers. One that runs beside others gets the next free ones.
#pragma once

#include "aggregate/processes/table.h"

// Takes each process's rank and world_size as it knew them, and sets its world, its first_rank and
// its rank in the profile.
void worlds_assign(const struct process_table *table, const int *processes_by_start);

// Every world names its messages and communicators in the same way. This makes an ID its own.
static inline uint64_t world_id(int world, uint64_t id)
{
	return id + raw_mix(world);
}
