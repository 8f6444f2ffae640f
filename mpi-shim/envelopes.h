// The envelopes that tell the sampler of a call's messages and collectives.
#pragma once

#include "mpi-shim/groups.h"
#include "sampler/calls.h"

// The tags of what is no message of the program's. MPI_ANY_TAG is -1 or -2. Persistent
// collectives count up from 1, and those among neighbours down from below TAG_NEIGHBORS.
enum {
	TAG_LOCK = -3,
	TAG_EXPOSURE = -4, // MPI_Win_post to MPI_Win_start
	TAG_ACCESS = -5,   // MPI_Win_complete to MPI_Win_wait
	TAG_NEIGHBORS = -6,
};

#define NO_ENVELOPE ((struct envelope){.role = RAW_ROLES})

static inline struct envelope unpaired(uint64_t bytes)
{
	return (struct envelope){.bytes = bytes, .peer = -1, .role = RAW_UNPAIRED};
}

// With `peer` as the program named it.
static inline struct envelope envelope_to(struct group *group, int peer, int tag,
					  enum raw_role role, uint64_t bytes)
{
	if (peer == MPI_PROC_NULL)
		return NO_ENVELOPE;
	int rank = !group ? -1 : peer == MPI_ANY_SOURCE ? ANY_PEER : group_world_rank(group, peer);
	if (rank == -1)
		return unpaired(role == RAW_SENDS ? bytes : 0);
	if (tag == MPI_ANY_TAG)
		tag = ANY_TAG;
	return (struct envelope){group->id, group->family, bytes, rank, tag, role, group->members};
}

static inline struct envelope envelope_to_all(const struct group *group, enum raw_role role,
					      uint64_t bytes)
{
	if (!group || group->spans_jobs)
		return unpaired(bytes);
	return (struct envelope){group->id, group->family, bytes, -1, 0, role, group->members};
}

// For a communication event that begins and ends in the open call. Returns its bytes.
static inline uint64_t make_comm_event(struct envelope envelope)
{
	if (envelope.role != RAW_ROLES)
		sample_run_comm_event_make(&envelope);
	return envelope.bytes;
}

static inline void post_comm_event(struct comm_event *comm_event, const struct envelope *envelope)
{
	if (envelope->role == RAW_ROLES)
		*comm_event = (struct comm_event){0};
	else
		sample_run_comm_event_post(comm_event, envelope);
}

// This rank's role in a rooted collective: `at_root` for the root, else the role after that.
static inline enum raw_role role_beside(int root, MPI_Comm comm, enum raw_role at_root)
{
	const struct group *group = group_of_comm(comm);
	bool is_root = root == MPI_ROOT || (group && !group->is_inter && root == group->rank);
	return is_root ? at_root : at_root + 1;
}
