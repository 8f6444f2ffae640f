#include "mpi-shim/epochs.h"

#include "mpi-shim/world.h"

#include <errno.h>
#include <stdlib.h>

struct epoch_peer {
	int world_rank;
	struct comm_event comm_event; // the wait for this partner
};

// What is open on a window. Pages of it that a rank never uses take no memory.
struct epochs {
	int origin_count, target_count;
	struct epoch_peer *origins, *targets;
	struct comm_event locks[]; // by target, and last that of all
};

static struct epochs *epochs_of(struct group *group)
{
	struct epochs *epochs = group ? __atomic_load_n(&group->epochs, __ATOMIC_ACQUIRE) : NULL;
	if (epochs || !group)
		return epochs;
	int app_errno = errno;
	size_t peers = group->peers;
	epochs = calloc(1, sizeof *epochs + (peers + 1) * sizeof(struct comm_event) +
				   2 * peers * sizeof(struct epoch_peer));
	if (epochs) {
		epochs->origins = (struct epoch_peer *)(epochs->locks + peers + 1);
		epochs->targets = epochs->origins + peers;
	}
	void *other = NULL;
	if (!__atomic_compare_exchange_n(&group->epochs, &other, epochs, false, __ATOMIC_ACQ_REL,
					 __ATOMIC_ACQUIRE)) {
		free(epochs);
		epochs = other;
	}
	errno = app_errno;
	return epochs;
}

static struct comm_event *lock_of(struct group *group, int target)
{
	struct epochs *epochs = epochs_of(group);
	if (epochs && target == ALL_TARGETS)
		return &epochs->locks[group->peers];
	return epochs && target >= 0 && target < group->peers ? &epochs->locks[target] : NULL;
}

static struct envelope lock_envelope(struct group *group, int target, enum raw_role role)
{
	if (target != ALL_TARGETS)
		return envelope_to(group, target, TAG_LOCK, role, 0);
	struct envelope envelope = envelope_to_all(group, role, 0);
	envelope.tag = TAG_LOCK;
	return envelope;
}

uint64_t epoch_lock(MPI_Win win, int target, bool is_exclusive)
{
	struct group *group = group_of_object((uintptr_t)win);
	struct comm_event *lock = lock_of(group, target);
	if (!lock)
		return 0;
	struct envelope envelope =
		lock_envelope(group, target, is_exclusive ? RAW_LOCKS_EXCLUSIVE : RAW_LOCKS_SHARED);
	post_comm_event(lock, &envelope);
	sample_run_comm_event_end(lock, 0);
	return 0;
}

// An MPI may take the lock only now, so the communication event dates from the call that asked for
// it.
uint64_t epoch_flush(MPI_Win win, int target)
{
	struct group *group = group_of_object((uintptr_t)win);
	const struct comm_event *lock = lock_of(group, target);
	if (lock && lock->channel)
		sample_run_comm_event_end(lock, 0);
	else if (lock)
		make_comm_event(lock_envelope(group, target, RAW_LOCKS_SHARED));
	return 0;
}

uint64_t epoch_unlock(MPI_Win win, int target)
{
	struct comm_event *lock = lock_of(group_of_object((uintptr_t)win), target);
	if (!lock)
		return 0;
	if (raw_role_is_of_lock(lock->role))
		lock->role += RAW_UNLOCKS_SHARED - RAW_LOCKS_SHARED;
	sample_run_comm_event_end(lock, 0);
	*lock = (struct comm_event){0};
	return 0;
}

static struct envelope signal_envelope(const struct group *group, const struct epoch_peer *partner,
				       int tag, enum raw_role role)
{
	return (struct envelope){group->id, group->family, 0, partner->world_rank, tag,
				 role,      group->members};
}

// Returns the number of partners.
static int await_partners(const struct group *group, MPI_Group members, struct epoch_peer *partners,
			  int tag)
{
	int count = 0;
	mpi.Group_size(members, &count);
	count = count < group->peers ? count : group->peers;
	for (int i = 0; i < count; i++) {
		world_translate(members, 1, &i, &partners[i].world_rank);
		struct envelope envelope = signal_envelope(group, &partners[i], tag, RAW_AWAITS);
		post_comm_event(&partners[i].comm_event, &envelope);
	}
	return count;
}

static void signal_partners(const struct group *group, const struct epoch_peer *partners, int count,
			    int tag)
{
	for (int i = 0; i < count; i++)
		make_comm_event(signal_envelope(group, &partners[i], tag, RAW_SIGNALS));
}

static void end_awaiting(const struct epoch_peer *partners, int count)
{
	for (int i = 0; i < count; i++)
		sample_run_comm_event_end(&partners[i].comm_event, 0);
}

uint64_t epoch_post(MPI_Win win, MPI_Group origins)
{
	struct group *group = group_of_object((uintptr_t)win);
	struct epochs *epochs = epochs_of(group);
	if (epochs) {
		epochs->origin_count = await_partners(group, origins, epochs->origins, TAG_ACCESS);
		signal_partners(group, epochs->origins, epochs->origin_count, TAG_EXPOSURE);
	}
	return 0;
}

// Either this call or MPI_Win_complete may wait for the targets' posts, so both end the
// communication events.
uint64_t epoch_start(MPI_Win win, MPI_Group targets)
{
	struct group *group = group_of_object((uintptr_t)win);
	struct epochs *epochs = epochs_of(group);
	if (epochs) {
		epochs->target_count =
			await_partners(group, targets, epochs->targets, TAG_EXPOSURE);
		end_awaiting(epochs->targets, epochs->target_count);
	}
	return 0;
}

uint64_t epoch_complete(MPI_Win win)
{
	struct group *group = group_of_object((uintptr_t)win);
	struct epochs *epochs = epochs_of(group);
	if (epochs) {
		end_awaiting(epochs->targets, epochs->target_count);
		signal_partners(group, epochs->targets, epochs->target_count, TAG_ACCESS);
	}
	return 0;
}

uint64_t epoch_wait(MPI_Win win)
{
	const struct epochs *epochs = epochs_of(group_of_object((uintptr_t)win));
	if (epochs)
		end_awaiting(epochs->origins, epochs->origin_count);
	return 0;
}
