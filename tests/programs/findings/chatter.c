// Usage: chatter STEPS
// Ranks that meet after every millisecond or so of work.
#include "clocks.h"

#include <mpi.h>

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
		work(1);
		MPI_Barrier(MPI_COMM_WORLD);
	}
	MPI_Finalize();
}
