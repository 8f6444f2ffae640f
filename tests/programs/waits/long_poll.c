// Quick polls for a message so large that the last of them take long. Prints what rank 0 measured.
#include "clock.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	const int size = 1 << 27;
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	char *data = calloc(size, 1);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank) {
		nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
		MPI_Send(data, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
	} else {
		MPI_Request request;
		MPI_Irecv(data, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
		double start = now(), last = start, longest = 0;
		long polls = 0;
		for (int found = 0; !found; polls++) {
			MPI_Test(&request, &found, MPI_STATUS_IGNORE);
			double before = last;
			last = now();
			longest = last - before > longest ? last - before : longest;
		}
		MPI_Wait(&request, MPI_STATUS_IGNORE);
		printf("polls %ld longest %f loop %f\n", polls, longest, last - start);
	}
	free(data);
	MPI_Finalize();
	return 0;
}
