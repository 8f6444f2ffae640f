// For two ranks, which wait for each other in turn at steps too short to sample: rank 1 computes
// for longer, and rank 0 then spends longer still in one-sided calls.
#include "clock.h"

#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, *memory, word = 0;
	MPI_Win window;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Win_allocate(sizeof word, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
	for (int step = 0; step < 1500; step++) {
		be_late(rank ? 200e-6 : 100e-6);
		MPI_Barrier(MPI_COMM_WORLD);
		for (int i = 0; i < 600 && !rank; i++) {
			MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
			MPI_Put(&word, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
			MPI_Win_unlock(1, window);
		}
		MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}
	MPI_Win_free(&window);
	return MPI_Finalize();
}
