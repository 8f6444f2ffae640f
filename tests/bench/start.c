// Usage: start [THREADS]
// A rank that only starts and ends, or has that many threads which each run for 30 ms.
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_barrier_t all_have_run;

static void *run(void *unused)
{
	for (struct timespec time = {0}; time.tv_nsec < 30000000;) {
		for (int i = 0; i < 100000; i++)
			__asm__ volatile("");
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	}
	pthread_barrier_wait(&all_have_run);
	return unused;
}

int main(int argc, char **argv)
{
	int threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
	MPI_Init(&argc, &argv);
	pthread_barrier_init(&all_have_run, NULL, threads + 1);
	for (int i = 0; i < threads; i++)
		pthread_create(&(pthread_t){0}, NULL, run, NULL);
	pthread_barrier_wait(&all_have_run);
	MPI_Finalize();
	return 0;
}
