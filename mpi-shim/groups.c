#include "mpi-shim/groups.h"

#include "mpi-shim/world.h"
#include "sampler/calls.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum {
	// Translating every member could take time in the square of their number.
	MEMBERS_IN_NAME = 64,
	// A request may outlive its communicator, and still needs the ranks that are known.
	FREED_KEPT = 64,
};

struct binding {
	uint64_t key;
	struct group *group;
};

struct use {
	uint64_t key;
	unsigned count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *uses, *communicators, *objects; // trees of what starts with a key
static struct group *recent[64], *world;
static struct group *first_freed, **after_last_freed = &first_freed;
static unsigned freed_count;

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

// Returns the program's errno, for unlock.
static int take_lock(void)
{
	pthread_mutex_lock(&lock);
	return errno;
}

static void unlock(int app_errno)
{
	pthread_mutex_unlock(&lock);
	errno = app_errno;
}

static unsigned count_use_locked(uint64_t key)
{
	struct use *use = find_or_add(&uses, key, sizeof *use);
	return use ? use->count++ : 0;
}

unsigned count_use(uint64_t key)
{
	int app_errno = take_lock();
	unsigned count = count_use_locked(key);
	unlock(app_errno);
	return count;
}

static uint64_t name_of_side(struct group *group, int (*get)(MPI_Comm, MPI_Group *), int size)
{
	int ranks[MEMBERS_IN_NAME] = {0}, world_ranks[MEMBERS_IN_NAME];
	int count = size < MEMBERS_IN_NAME ? size : MEMBERS_IN_NAME;
	for (int i = 0; i < count; i++)
		ranks[i] = count > 1 ? (int)((int64_t)i * (size - 1) / (count - 1)) : 0;
	MPI_Group members;
	get(group->comm, &members);
	world_translate(members, count, ranks, world_ranks);
	mpi.Group_free(&members);
	uint64_t name = size;
	for (int i = 0; i < count; i++) {
		name = raw_mix(name + 1) + world_ranks[i];
		group->spans_jobs |= world_ranks[i] == RAW_OTHER_JOB;
	}
	return raw_mix(name);
}

// Leaves the group's id to the caller.
static struct group describe(MPI_Comm comm)
{
	int is_inter = 0, size = 0;
	struct group group = {.comm = comm, .has_world_ranks = comm == mpi.world};
	mpi.Comm_test_inter(comm, &is_inter);
	mpi.Comm_size(comm, &size);
	mpi.Comm_rank(comm, &group.rank);
	group.peers = size;
	group.members = comm == mpi.world ? 0 : size;
	group.is_inter = is_inter;
	group.family = name_of_side(&group, mpi.Comm_group, size);
	if (is_inter) {
		mpi.Comm_remote_size(comm, &group.peers);
		group.family += name_of_side(&group, mpi.Comm_remote_group, group.peers);
	}
	return group;
}

static struct group describe_formed(MPI_Comm comm, uint64_t tag)
{
	struct group group = describe(comm);
	uint64_t key = raw_mix(group.family + tag);
	group.id = raw_mix(key + count_use_locked(key));
	return group;
}

static struct group describe_copy(struct group *parent, MPI_Comm comm)
{
	return (struct group){.id = raw_mix(parent->id + ++parent->children),
			      .family = parent->family,
			      .comm = comm,
			      .rank = parent->rank,
			      .peers = parent->peers,
			      .members = parent->members ? parent->members : parent->peers,
			      .has_world_ranks = parent->has_world_ranks,
			      .is_inter = parent->is_inter,
			      .spans_jobs = parent->spans_jobs};
}

static void unbind(struct binding *binding)
{
	struct group *group = binding ? binding->group : NULL;
	if (!group)
		return;
	binding->group = NULL;
	group->comm = mpi.no_comm;
	group->is_window = false;
	*after_last_freed = group;
	after_last_freed = &group->next_freed;
	freed_count++;
}

static struct group *allocate_group(void)
{
	if (freed_count <= FREED_KEPT)
		return malloc(sizeof(struct group));
	struct group *group = first_freed;
	first_freed = group->next_freed;
	freed_count--;
	free(group->world_ranks);
	free(group->neighbors);
	free(group->epochs);
	return group;
}

// The handle's last use may have ended unseen, inside another call.
static struct group *bind_group(void **tree, uintptr_t handle, struct group model)
{
	struct binding *binding = find_or_add(tree, handle, sizeof *binding);
	unbind(binding);
	struct group *group = binding ? allocate_group() : NULL;
	if (group) {
		*group = model;
		binding->group = group;
	}
	return group;
}

static struct binding *binding_of(void **tree, uint64_t handle)
{
	struct binding **found = tfind(&handle, tree, by_key);
	return found ? *found : NULL;
}

static struct group **recent_place(MPI_Comm comm)
{
	return comm == mpi.world ? &world : &recent[(uintptr_t)comm * 0x9e3779b97f4a7c15 >> 58];
}

static __attribute__((noinline)) struct group *look_up(MPI_Comm comm, bool is_valid)
{
	int app_errno = take_lock();
	const struct binding *binding = binding_of(&communicators, (uintptr_t)comm);
	struct group *group = binding ? binding->group : NULL;
	// No timed call made it. The tags keep these apart from those that one did.
	if (!group && is_valid)
		group = bind_group(&communicators, (uintptr_t)comm,
				   describe_formed(comm, UINT64_MAX - (comm == mpi.world)));
	unlock(app_errno);
	__atomic_store_n(recent_place(comm), group, __ATOMIC_RELEASE);
	return group;
}

struct group *group_of_comm(MPI_Comm comm)
{
	struct group *group = __atomic_load_n(recent_place(comm), __ATOMIC_ACQUIRE);
	return group && group->comm == comm ? group : look_up(comm, true);
}

struct group *group_if_known(MPI_Comm comm)
{
	struct group *group = __atomic_load_n(recent_place(comm), __ATOMIC_ACQUIRE);
	if (comm == mpi.no_comm)
		return NULL;
	return group && group->comm == comm ? group : look_up(comm, false);
}

struct group *group_of_object(uintptr_t handle)
{
	int app_errno = take_lock();
	const struct binding *binding = binding_of(&objects, handle);
	struct group *group = binding ? binding->group : NULL;
	unlock(app_errno);
	return group;
}

void group_comm_freed(MPI_Comm comm)
{
	int app_errno = take_lock();
	unbind(binding_of(&communicators, (uintptr_t)comm));
	unlock(app_errno);
}

// MPI has all members make a communicator's children in the same order.
void group_comm_made(MPI_Comm comm, MPI_Comm parent_comm)
{
	struct group *parent = group_of_comm(parent_comm);
	int app_errno = take_lock();
	uint64_t place = parent ? raw_mix(parent->id + ++parent->children) : 0;
	if (parent && comm != mpi.no_comm) {
		struct group model = describe(comm);
		model.id = raw_mix(place + model.family);
		model.spans_jobs |= parent->spans_jobs && model.peers > MEMBERS_IN_NAME;
		bind_group(&communicators, (uintptr_t)comm, model);
	}
	unlock(app_errno);
}

void group_comm_copied(MPI_Comm comm, MPI_Comm parent_comm)
{
	struct group *parent = group_of_comm(parent_comm);
	int app_errno = take_lock();
	if (parent)
		bind_group(&communicators, (uintptr_t)comm, describe_copy(parent, comm));
	unlock(app_errno);
}

void group_comm_formed(MPI_Comm comm, uint64_t tag)
{
	int app_errno = take_lock();
	if (comm != mpi.no_comm)
		bind_group(&communicators, (uintptr_t)comm, describe_formed(comm, tag));
	unlock(app_errno);
}

static void bind_object(uintptr_t handle, MPI_Comm parent_comm, const MPI_Win *win, uint32_t file)
{
	struct group *parent = group_of_comm(parent_comm);
	int app_errno = take_lock();
	if (parent) {
		struct group model = describe_copy(parent, mpi.no_comm);
		model.family = raw_mix(model.family + 1);
		model.is_window = win;
		model.file = file;
		if (win)
			model.win = *win;
		bind_group(&objects, handle, model);
	}
	unlock(app_errno);
}

void group_window_made(MPI_Win win, MPI_Comm parent)
{
	bind_object((uintptr_t)win, parent, &win, 0);
}

void group_file_made(MPI_File file, MPI_Comm parent, const char *path)
{
	bind_object((uintptr_t)file, parent, NULL, sample_run_file_named(path));
}

int group_find_world_rank(struct group *group, int peer)
{
	int *known = __atomic_load_n(&group->world_ranks, __ATOMIC_ACQUIRE);
	if (known && known[peer])
		return known[peer] - 1;
	int app_errno = take_lock(), rank = -1;
	if (!group->world_ranks)
		__atomic_store_n(&group->world_ranks, calloc(group->peers, sizeof(int)),
				 __ATOMIC_RELEASE);
	if (group->is_window || group->comm != mpi.no_comm) {
		MPI_Group members;
		if (group->is_window)
			mpi.Win_get_group(group->win, &members);
		else
			(group->is_inter ? mpi.Comm_remote_group : mpi.Comm_group)(group->comm,
										   &members);
		world_translate(members, 1, &peer, &rank);
		mpi.Group_free(&members);
	}
	if (group->world_ranks)
		group->world_ranks[peer] = rank + 1;
	unlock(app_errno);
	return rank;
}
