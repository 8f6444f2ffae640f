// An MPI call that starts a thread, as MPI_Init does in most MPIs. The thread works for a sixth of
// its life, which is as long as the program's.
#include "clocks.h"

#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static void *progress(void *unused)
{
	for (;;) {
		spin(0.002);
		usleep(10000);
	}
	return unused;
}

static int start_progress(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keeps)
{
	(void)comm, (void)key, (void)state, (void)value, (void)copy;
	pthread_t thread;
	*keeps = 0;
	return pthread_create(&thread, NULL, progress, NULL);
}

int main(int argc, char **argv)
{
	int key;
	MPI_Comm copy;
	MPI_Init(&argc, &argv);
	MPI_Comm_create_keyval(start_progress, MPI_COMM_NULL_DELETE_FN, &key, NULL);
	MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
	MPI_Comm_dup(MPI_COMM_WORLD, &copy);
	spin(0.2);
	MPI_Finalize();
}
