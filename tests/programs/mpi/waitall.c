// Rank 0 waits for a rank that sleeps. Prints the seconds of both in MPI_Waitall, by MPI_Wtime.
#include "expect.h"

int main(int argc, char **argv)
{
	double waited = 0, total;
	int in, out = 0;
	MPI_Init(&argc, &argv);
	int rank = RANK;
	for (int round = 0; round < 10; round++) {
		MPI_Request r[2];
		if (rank == 1)
			usleep(100000);
		MPI_Irecv(&in, 1, MPI_INT, 1 - rank, 0, WORLD, &r[0]);
		MPI_Isend(&out, 1, MPI_INT, 1 - rank, 0, WORLD, &r[1]);
		double start = MPI_Wtime();
		MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
		waited += MPI_Wtime() - start;
	}
	MPI_Reduce(&waited, &total, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD);
	if (rank == 0)
		printf("waited %f\n", total);
	MPI_Finalize();
	return 0;
}
