// What a communicator, window or file is to the other ranks: a name that all its members work out
// alike without talking, and its members' world ranks. Thread-safe.
#pragma once

#include "mpi-shim/library.h"

struct group {
	uint64_t id;
	MPI_Comm comm; // to ask about its members; mpi.no_comm once that is freed
	int rank, peers;
	bool is_world, is_inter;
	int *world_ranks; // + 2, as far as they were needed
};

// NULL without memory. Groups are never freed, and their number is bounded by the sets of members.
struct group *group_of_comm(MPI_Comm comm);
// For a window or a file, whose handle may look like a communicator's.
struct group *group_of_object(uintptr_t handle);

// For a communicator that was just made, or mpi.no_comm.
void group_comm_made(MPI_Comm comm);
void group_comm_freed(MPI_Comm comm);
void group_object_made(uintptr_t handle, MPI_Comm comm);

int group_find_world_rank(struct group *group, int peer);

// -1 for a wildcard, and for a process of another job.
static inline int group_world_rank(struct group *group, int peer)
{
	if (peer < 0 || peer >= group->peers)
		return -1;
	return group->is_world ? peer : group_find_world_rank(group, peer);
}
