// A rank sends itself many small messages, whose trace takes far more memory to pair than to store.
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, sent = 0, received;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 400000; i++)
		MPI_Sendrecv(&sent, 1, MPI_INT, rank, 0, &received, 1, MPI_INT, rank, 0,
			     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
