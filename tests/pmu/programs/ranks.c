// Usage: ranks MILLIONS
// Two ranks. Each executes that many million instructions in shared_work, and rank 1 a quarter
// more in extra_work while rank 0 waits.
#include "work.h"

#include <mpi.h>

enum {
	STEPS = 4,
	EXCHANGES = 25,
	LENGTH = 1 << 14
};

WORKER(shared_work)
WORKER(extra_work)

int main(int argc, char **argv)
{
	static double mine[LENGTH], sums[LENGTH];
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	enter_kernel_often();
	uint64_t step = strtoul(argv[1], NULL, 10) * MILLION / STEPS;
	double shared_s = 0;
	for (int i = 0; i < STEPS; i++) {
		double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
		shared_work(step);
		shared_s += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
		if (rank == 1 && i == 0)
			extra_work(step);
		MPI_Barrier(MPI_COMM_WORLD);
	}
	for (int i = 0; i < EXCHANGES; i++)
		MPI_Allreduce(mine, sums, LENGTH, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	printf("rank %d shared %f\n", rank, shared_s);
	return MPI_Finalize();
}
