// Usage: chatter STEPS
// Ranks that meet after each short piece of work. Prints the CPU time of all ranks: spun
// away while waiting, and other.
#include "clocks.h"

#include <mpi.h>

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	double spun = 0;
	for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
		count_to(1);
		double start = cpu_s();
		MPI_Barrier(MPI_COMM_WORLD);
		spun += cpu_s() - start;
	}
	int rank;
	double sums[2];
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Reduce((double[]){spun, cpu_s() - spun}, sums, 2, MPI_DOUBLE, MPI_SUM, 0,
		   MPI_COMM_WORLD);
	if (!rank)
		printf("spun %f other %f\n", sums[0], sums[1]);
	MPI_Finalize();
}
