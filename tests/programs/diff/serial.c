// Usage: serial SHARED_S SERIAL_S
// The ranks share the first amount of work, and rank 0 alone does the second.
#include "../profile/spin.h"

#include <mpi.h>
#include <stdlib.h>

SPINNER(advance)
SPINNER(write_restart)

int main(int argc, char **argv)
{
	enum {
		STEPS = 10
	};
	int rank, size;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int step = 0; step < STEPS; step++) {
		advance(strtod(argv[1], NULL) / STEPS / size);
		if (rank == 0)
			write_restart(strtod(argv[2], NULL) / STEPS);
		MPI_Barrier(MPI_COMM_WORLD); // BARRIER
	}
	MPI_Finalize();
	return 0;
}
