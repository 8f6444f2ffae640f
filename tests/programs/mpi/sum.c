// A small program for any number of ranks. Given an argument, it ends in MPI_Abort.
#include "expect.h"

int main(int argc, char **argv)
{
	int total = 1;
	COUNTS(MPI_Init(&argc, &argv));
	for (int round = 0; round < 3; round++)
		MOVES(4, MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, WORLD));
	COUNTS(MPI_Barrier(WORLD));
	if (argc > 1)
		NEVER_RETURNS(MPI_Abort(WORLD, 7));
	if (RANK == 0)
		printf("total %d\n", total);
	COUNTS(MPI_Finalize());
	return 0;
}
