#include "mpi-shim/world.h"

#include "format/raw.h"

#include <pthread.h>

enum {
	MOST_SESSIONS = 64 // any one of them will do
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized;
static session_t sessions[MOST_SESSIONS];
static int session_count;

bool world_is_open(void)
{
	return is_initialized || session_count;
}

bool world_open(const session_t *session)
{
	pthread_mutex_lock(&lock);
	bool is_first = !world_is_open();
	if (!session)
		is_initialized = true;
	else if (session_count < MOST_SESSIONS)
		sessions[session_count++] = *session;
	pthread_mutex_unlock(&lock);
	return is_first;
}

void world_close(const session_t *session)
{
	pthread_mutex_lock(&lock);
	is_initialized &= session != NULL;
	for (int i = 0; session && i < session_count; i++)
		if (sessions[i] == *session)
			sessions[i] = sessions[--session_count];
	pthread_mutex_unlock(&lock);
}

// A group that was kept would have to be freed before its session, so it is made each time.
static bool get_world(MPI_Group *all)
{
	pthread_mutex_lock(&lock);
	bool has_world = world_is_open();
	if (is_initialized)
		mpi.Comm_group(mpi.world, all);
	else if (has_world)
		has_world =
			mpi.Group_from_session_pset(sessions[0], "mpi://WORLD", all) == MPI_SUCCESS;
	pthread_mutex_unlock(&lock);
	return has_world;
}

void world_place(int *rank, int *size)
{
	MPI_Group all;
	if (!get_world(&all))
		return;
	mpi.Group_rank(all, rank);
	mpi.Group_size(all, size);
	mpi.Group_free(&all);
}

void world_translate(MPI_Group members, int count, const int *ranks, int *world_ranks)
{
	MPI_Group all;
	bool has_world = get_world(&all);
	if (has_world) {
		mpi.Group_translate_ranks(members, count, ranks, all, world_ranks);
		mpi.Group_free(&all);
	}
	for (int i = 0; i < count; i++)
		if (!has_world || world_ranks[i] < 0)
			world_ranks[i] = RAW_OTHER_JOB;
}
