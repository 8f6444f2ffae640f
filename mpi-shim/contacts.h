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

// A wildcard's contact has only its time.
static inline struct envelope message_to(struct address address, enum raw_role role, uint64_t bytes)
{
	bool is_known = !address_is_wildcard(address);
	return (struct envelope){address.group->id, bytes,
				 is_known ? group_world_rank(address.group, address.peer) : -1,
				 address.tag, role};
}

static inline void post_message(struct contact *contact, struct address address, enum raw_role role,
				uint64_t bytes)
{
	if (!address.group) {
		*contact = (struct contact){0};
		return;
	}
	struct envelope envelope = message_to(address, role, bytes);
	sample_run_contact_post(contact, &envelope);
}

static inline uint64_t make_message(struct address address, enum raw_role role, uint64_t bytes)
{
	if (address.group) {
		struct envelope envelope = message_to(address, role, bytes);
		sample_run_contact_make(&envelope);
	}
	return bytes;
}

static inline uint64_t met(const struct group *group, enum raw_role role, uint64_t bytes)
{
	if (group)
		sample_run_contact_make(&(struct envelope){group->id, bytes, -1, 0, role});
	return bytes;
}

// For a collective with a root, whose role is `at_root`; the others' is the next.
static inline enum raw_role role_beside(int root, MPI_Comm comm, enum raw_role at_root)
{
	const struct group *group = group_of_comm(comm);
	bool is_root = root == MPI_ROOT || (group && !group->is_inter && root == group->rank);
	return is_root ? at_root : at_root + 1;
}

static inline void end_arrival(MPI_Comm comm, const MPI_Status *status, enum raw_role role)
{
	make_message(address_of(comm, status->MPI_SOURCE, status->MPI_TAG), role,
		     status_bytes(status));
}
