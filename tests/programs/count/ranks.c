// Rank r runs the kernel for (r + 1) * TRIPS trips after each of 100 MPI calls.
#include "kernel.h"

#include <mpi.h>

KERNEL(between_calls);

int main(int argc, char **argv)
{
	int rank, sum = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 100; i++) {
		MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
		between_calls((rank + 1L) * TRIPS);
	}
	if (!rank)
		printf("sum %d\n", sum);
	MPI_Finalize();
	return 0;
}
