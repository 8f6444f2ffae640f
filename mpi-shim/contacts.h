// Tells the sampler of the message or collective of a call that has succeeded.
#pragma once

#include "mpi-shim/groups.h"
#include "sampler/calls.h"

// One end of a message, as the program named it.
struct address {
	struct group *group; // NULL if there is no message
	int peer, tag;
};

static inline struct address address_of(MPI_Comm comm, int peer, int tag)
{
	return (struct address){peer == MPI_PROC_NULL ? NULL : group_of_comm(comm), peer, tag};
}

static inline bool address_is_wildcard(struct address address)
{
	return address.group && (address.peer == MPI_ANY_SOURCE || address.tag == MPI_ANY_TAG);
}

// A wildcard's has only its time.
static inline struct contact post_message(struct address address, enum raw_role role,
					  uint64_t bytes)
{
	if (!address.group)
		return (struct contact){0};
	int peer =
		address_is_wildcard(address) ? -1 : group_world_rank(address.group, address.peer);
	return sample_run_contact_post(address.group->id, peer, address.tag, role, bytes);
}

static inline struct contact post_collective(const struct group *group, enum raw_role role,
					     uint64_t bytes)
{
	return group ? sample_run_contact_post(group->id, -1, 0, role, bytes) : (struct contact){0};
}

// For a collective with a root, whose role is `at_root`; the others' is the next.
static inline enum raw_role role_beside(int root, MPI_Comm comm, enum raw_role at_root)
{
	const struct group *group = group_of_comm(comm);
	bool is_root = root == MPI_ROOT || (group && !group->is_inter && root == group->rank);
	return is_root ? at_root : at_root + 1;
}

static inline void end_contact(struct contact contact)
{
	sample_run_contact_end(&contact);
}

static inline void end_arrival(MPI_Comm comm, const MPI_Status *status, enum raw_role role)
{
	struct contact contact =
		post_message(address_of(comm, status->MPI_SOURCE, status->MPI_TAG), role, 0);
	contact.bytes = status_bytes(status);
	sample_run_contact_end(&contact);
}
