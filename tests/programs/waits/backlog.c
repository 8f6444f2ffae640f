// Rank 0 sends more messages than a merge keeps in mind, before rank 1 receives the first. Rank 1
// then waits for one more, and prints for how long.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum {
	MESSAGES = 600000
};

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; rank == 0 && i < MESSAGES; i++)
		MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int i = 0; rank == 1 && i < MESSAGES; i++)
		MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
	double start = MPI_Wtime();
	if (rank == 0) {
		usleep(300000);
		MPI_Send(NULL, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
	} else {
		MPI_Probe(0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		printf("waited %f\n", MPI_Wtime() - start);
		MPI_Recv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
	return MPI_Finalize();
}
