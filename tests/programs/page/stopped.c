// Three ranks that stop in different places: rank 0 aborts while rank 1 receives and rank 2 sleeps.
#include "tests/programs/profile/spin.h"

#include <mpi.h>
#include <unistd.h>

static __attribute__((noinline)) void check_mesh(void)
{
	spin(0.1);
	sleep(2); // until the places of the others are on disk
	MPI_Abort(MPI_COMM_WORLD, 3);
}

int main(int argc, char **argv)
{
	int rank, value;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		check_mesh();
	if (rank == 1)
		MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	pause();
}
