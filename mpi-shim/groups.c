#include "mpi-shim/groups.h"

#include "sampler/raw_format.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum {
	// Translating every member could take time in the square of their number.
	MEMBERS_IN_NAME = 64,
	// Communicators of the same members are told apart by their order, which starts over so
	// that a program may make one at every step.
	GENERATIONS = 64,
};

// The groups that have had the same members.
struct family {
	uint64_t key;
	unsigned made;
	struct group *groups[GENERATIONS];
};

struct binding {
	uint64_t key;
	struct group *group;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *families, *communicators, *objects; // trees of what starts with a key
static struct group *recent[64], *world;

static int by_key(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void *find_or_add(void **tree, uint64_t key, size_t size)
{
	void **found = tfind(&key, tree, by_key);
	uint64_t *item = found ? *found : calloc(1, size);
	if (found || !item)
		return item;
	*item = key;
	if (tsearch(item, tree, by_key))
		return item;
	free(item);
	return NULL;
}

static void translate(int (*get)(MPI_Comm, MPI_Group *), MPI_Comm comm, int count, const int *ranks,
		      int *world_ranks)
{
	MPI_Group members, all;
	get(comm, &members);
	mpi.Comm_group(mpi.world, &all);
	mpi.Group_translate_ranks(members, count, ranks, all, world_ranks);
	mpi.Group_free(&members);
	mpi.Group_free(&all);
}

static uint64_t name_of_side(int (*get)(MPI_Comm, MPI_Group *), MPI_Comm comm, int size)
{
	int ranks[MEMBERS_IN_NAME] = {0}, world_ranks[MEMBERS_IN_NAME];
	int count = size < MEMBERS_IN_NAME ? size : MEMBERS_IN_NAME;
	for (int i = 0; i < count; i++)
		ranks[i] = (int)((int64_t)i * size / count);
	translate(get, comm, count, ranks, world_ranks);
	uint64_t name = size;
	for (int i = 0; i < count; i++)
		name = raw_mix(name + 1) + world_ranks[i];
	return raw_mix(name);
}

static struct group *make_group(MPI_Comm comm, bool is_object)
{
	int is_inter = 0, size = 0;
	struct group model = {.comm = is_object ? mpi.no_comm : comm,
			      .is_world = comm == mpi.world};
	mpi.Comm_test_inter(comm, &is_inter);
	mpi.Comm_size(comm, &size);
	mpi.Comm_rank(comm, &model.rank);
	model.peers = size;
	model.is_inter = is_inter;
	// The world's first use need not come at the same point on all ranks.
	uint64_t key = name_of_side(mpi.Comm_group, comm, size) + (is_object ? 2 : model.is_world);
	if (is_inter) {
		mpi.Comm_remote_size(comm, &model.peers);
		key += name_of_side(mpi.Comm_remote_group, comm, model.peers);
	}
	struct family *family = find_or_add(&families, key, sizeof *family);
	if (!family)
		return NULL;
	unsigned generation = family->made++ % GENERATIONS;
	struct group **place = &family->groups[generation];
	// One that is still in use stays as it is, beside another of the same name.
	struct group *group =
		*place && (*place)->comm == mpi.no_comm ? *place : calloc(1, sizeof *group);
	if (!group)
		return NULL;
	free(group->world_ranks);
	model.id = raw_mix(key + generation);
	*group = model;
	return *place = group;
}

static struct group *bind_group(void **tree, uintptr_t handle, MPI_Comm comm, bool is_new)
{
	int app_errno = errno;
	pthread_mutex_lock(&lock);
	struct binding *binding = find_or_add(tree, handle, sizeof *binding);
	if (binding && (is_new || (!binding->group && comm != mpi.no_comm)))
		binding->group = make_group(comm, tree == &objects);
	struct group *group = binding ? binding->group : NULL;
	pthread_mutex_unlock(&lock);
	errno = app_errno;
	return group;
}

static struct group **recent_place(MPI_Comm comm)
{
	return comm == mpi.world ? &world : &recent[(uintptr_t)comm * 0x9e3779b97f4a7c15 >> 58];
}

struct group *group_of_comm(MPI_Comm comm)
{
	struct group *group = __atomic_load_n(recent_place(comm), __ATOMIC_ACQUIRE);
	if (group && group->comm == comm)
		return group;
	group = bind_group(&communicators, (uintptr_t)comm, comm, false);
	__atomic_store_n(recent_place(comm), group, __ATOMIC_RELEASE);
	return group;
}

struct group *group_of_object(uintptr_t handle)
{
	return bind_group(&objects, handle, mpi.no_comm, false);
}

void group_comm_freed(MPI_Comm comm)
{
	pthread_mutex_lock(&lock);
	struct binding **found = tfind(&(uint64_t){(uintptr_t)comm}, &communicators, by_key);
	if (found && (*found)->group) {
		(*found)->group->comm = mpi.no_comm;
		(*found)->group = NULL;
	}
	pthread_mutex_unlock(&lock);
}

void group_comm_made(MPI_Comm comm)
{
	if (comm == mpi.no_comm)
		return;
	group_comm_freed(comm); // the handle's last use may have ended inside another call
	bind_group(&communicators, (uintptr_t)comm, comm, true);
}

void group_object_made(uintptr_t handle, MPI_Comm comm)
{
	bind_group(&objects, handle, comm, true);
}

int group_find_world_rank(struct group *group, int peer)
{
	int *known = __atomic_load_n(&group->world_ranks, __ATOMIC_ACQUIRE);
	if (known && known[peer])
		return known[peer] - 2;
	int app_errno = errno, rank = -1;
	pthread_mutex_lock(&lock);
	if (!group->world_ranks)
		__atomic_store_n(&group->world_ranks, calloc(group->peers, sizeof(int)),
				 __ATOMIC_RELEASE);
	if (group->world_ranks && group->comm != mpi.no_comm) {
		translate(group->is_inter ? mpi.Comm_remote_group : mpi.Comm_group, group->comm, 1,
			  &peer, &rank);
		rank = rank < 0 ? -1 : rank;
		group->world_ranks[peer] = rank + 2;
	}
	pthread_mutex_unlock(&lock);
	errno = app_errno;
	return rank;
}
