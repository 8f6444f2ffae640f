// Threads that message themselves under MPI_THREAD_MULTIPLE, so that request handles pass from one
// to another all the time. They also race through the first call of each stub.
#include "expect.h"

#include <pthread.h>

#define THREADS 4
#define ROUNDS 20000

// Many calls, written down at once.
#define REPEATED(bytes, call)                                                                      \
	(CHECK((call) == MPI_SUCCESS),                                                             \
	 round ? (void)0 : expect(#call, __FILE__, __builtin_LINE(), ROUNDS, (bytes)*ROUNDS))

// The analyzer cannot follow a request from one thread to another.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

static pthread_barrier_t start;
static MPI_Request left_over[THREADS];

static void *exchange(void *argument)
{
	static char in[THREADS][64], out[64];
	int id = (MPI_Request *)argument - left_over, size = 1 << id;
	MPI_Comm self = MPI_COMM_SELF;
	MPI_Request r[2];
	pthread_barrier_wait(&start);
	for (int round = 0; round < ROUNDS; round++) {
		if (id % 2) {
			REPEATED(size, MPI_Irecv(in[id], 64, MPI_CHAR, 0, id, self, &r[0]));
			REPEATED(size, MPI_Issend(out, size, MPI_CHAR, 0, id, self, &r[1]));
		} else {
			REPEATED(size, MPI_Isend(out, size, MPI_CHAR, 0, id, self, &r[0]));
			REPEATED(size, MPI_Irecv(in[id], 63, MPI_CHAR, 0, id, self, &r[1]));
		}
		REPEATED(0, MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
	}
	MOVES(9, MPI_Irecv(in[id], 64, MPI_CHAR, 0, THREADS, self, &left_over[id]));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	int level;
	COUNTS(MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level));
	CHECK(level == MPI_THREAD_MULTIPLE);
	pthread_barrier_init(&start, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, exchange, &left_over[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	// These receives complete after the threads that made them have gone, and been saved.
	usleep(400 * 1000);
	for (int i = 0; i < THREADS; i++)
		MOVES(9, MPI_Send("left over", 9, MPI_CHAR, 0, THREADS, MPI_COMM_SELF));
	COUNTS(MPI_Waitall(THREADS, left_over, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Finalize());
	return 0;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
