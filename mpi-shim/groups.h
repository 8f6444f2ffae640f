// What a communicator, window or file is to the other ranks: a name that all its members work out
// alike without talking, and its members' world ranks. Thread-safe.
#pragma once

#include "mpi-shim/library.h"

struct group {
	uint64_t id;
	uint64_t family; // the same for all communicators with these members
	// To ask about its members; mpi.no_comm once it is freed. A window has `win` instead.
	MPI_Comm comm;
	MPI_Win win;
	bool is_window;
	int rank, peers;
	int members;   // as in struct envelope
	uint32_t file; // the sampler's number for a file
	bool has_world_ranks, is_inter;
	bool spans_jobs;          // some member is outside MPI_COMM_WORLD
	unsigned children;        // communicators, windows and files that were made from it
	unsigned persistent;      // collectives that were set up on it
	int *world_ranks;         // + 1, as far as they were needed
	void *neighbors, *epochs; // one allocation each, made by neighbors.c and epochs.c
	struct group *next_freed;
};

// Both give NULL without memory. A freed group's memory stays a group, later with another id.
struct group *group_of_comm(MPI_Comm comm);
// The same without asking MPI about the handle: NULL for one that no call has accepted yet.
struct group *group_if_known(MPI_Comm comm);
// For a window or a file, whose handle may look like a communicator's.
struct group *group_of_object(uintptr_t handle);

// For a call that all members of `parent` make. `comm` may be mpi.no_comm.
void group_comm_made(MPI_Comm comm, MPI_Comm parent);
// The same for a copy, about which nothing is asked: MPI_Comm_idup's is not ready yet.
void group_comm_copied(MPI_Comm comm, MPI_Comm parent);
// For one that only its own members make. They give the same `tag`.
void group_comm_formed(MPI_Comm comm, uint64_t tag);
void group_comm_freed(MPI_Comm comm);
void group_window_made(MPI_Win win, MPI_Comm parent);
void group_file_made(MPI_File file, MPI_Comm parent, const char *path);

// Returns the number of earlier calls with this key.
unsigned count_use(uint64_t key);

int group_find_world_rank(struct group *group, int peer);

// RAW_OTHER_JOB for a process of another job, and -1 if it is too late to ask.
static inline int group_world_rank(struct group *group, int peer)
{
	if (peer < 0 || peer >= group->peers)
		return -1;
	return group->has_world_ranks ? peer : group_find_world_rank(group, peer);
}
