// Usage: ring STEPS [RANK]
// Even work and an exchange, step after step. A process outside the job shares RANK's core.
#include "clocks.h"

#include <mpi.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

// Without an environment it is not profiled. It ends with its parent.
static pid_t start_rival(void)
{
	pid_t pid;
	char *arguments[] = {"sh", "-c", "while kill -0 $PPID; do :; done", NULL};
	if (posix_spawn(&pid, "/bin/sh", NULL, NULL, arguments, (char *[]){NULL}))
		abort();
	return pid;
}

int main(int argc, char **argv)
{
	int rank, size, sent = 0, received;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	pid_t rival = argc > 2 && strtol(argv[2], NULL, 10) == rank ? start_rival() : 0;
	double lost = 0, in_mpi = 0;
	for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
		double start = wall_s(), start_cpu = cpu_s();
		spin(0.02);
		double middle = wall_s();
		lost += middle - start - (cpu_s() - start_cpu);
		MPI_Request requests[2];
		MPI_Irecv(&received, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
			  &requests[0]);
		MPI_Isend(&sent, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); // the wait
		in_mpi += wall_s() - middle;
	}
	if (rival) {
		kill(rival, SIGKILL);
		waitpid(rival, NULL, 0);
	}
	printf("lost%d %f mpi%d %f queued%d %f\n", rank, lost, rank, in_mpi, rank, without_cpu_s());
	MPI_Finalize();
}
