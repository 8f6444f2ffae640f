// Usage: team THREADS SECONDS
// Threads that each work for that long, and need nothing from one another.
#include "clocks.h"

#include <pthread.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static double seconds;

struct member {
	pthread_t id;
	double cpu, queued;
};

static void *run(void *argument)
{
	struct member *self = argument;
	self->cpu = spin(seconds);
	self->queued = without_cpu_s();
	return NULL;
}

int main(int argc, char **argv)
{
	struct member team[64];
	long threads = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
	if (threads < 1 || threads > 64)
		return 2;
	seconds = strtod(argv[2], NULL);
#ifdef WITH_MPI
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
#endif
	for (long i = 1; i < threads; i++)
		pthread_create(&team[i].id, NULL, run, &team[i]);
	run(&team[0]);
	double cpu = team[0].cpu, queued = team[0].queued;
	for (long i = 1; i < threads; i++) {
		pthread_join(team[i].id, NULL);
		cpu += team[i].cpu;
		queued += team[i].queued;
	}
	printf("cpu %f queued %f\n", cpu, queued);
#ifdef WITH_MPI
	MPI_Finalize();
#endif
}
