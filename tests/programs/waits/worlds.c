// Usage: worlds LATE_RANK [FIFO...], or worlds spawn.
// Of two ranks, LATE_RANK does all the work before each message; prints how long the other waited.
// Rank 0 then signals to the first FIFO and waits at the second, in a time that counts as
// MPI_Finalize. With `spawn`, a manager starts two workers and gets a message from each.
#include "clock.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void manage_or_work(char **argv)
{
	MPI_Comm others;
	double result = 0;
	MPI_Comm_get_parent(&others);
	if (others == MPI_COMM_NULL) {
		MPI_Comm_spawn(argv[0], argv + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others,
			       MPI_ERRCODES_IGNORE);
		for (int worker = 0; worker < 2; worker++)
			MPI_Recv(&result, 1, MPI_DOUBLE, worker, 0, others, MPI_STATUS_IGNORE);
	} else {
		be_late(0.1);
		MPI_Send(&result, 1, MPI_DOUBLE, 0, 0, others);
	}
	MPI_Comm_disconnect(&others);
}

static void work_unevenly(int late_rank)
{
	int rank;
	double waited = 0, all = 0;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int step = 0; step < 10; step++) {
		if (rank == late_rank)
			be_late(0.025);
		double start = now(), arrival = start;
		if (rank == late_rank)
			MPI_Send(&arrival, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(&arrival, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
		waited += waited_since(start, arrival);
	}
	MPI_Reduce(&waited, &all, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("waited for %d: %f\n", late_rank, all);
}

// A callback of MPI_Finalize.
static int meet_other_job(MPI_Comm comm __attribute__((unused)), int key __attribute__((unused)),
			  void *fifos, void *state __attribute__((unused)))
{
	const char *mode = "w";
	for (char **fifo = fifos; *fifo; fifo++, mode = "r")
		fclose(fopen(*fifo, mode));
	return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	if (!strcmp(argv[1], "spawn"))
		manage_or_work(argv);
	else
		work_unevenly((int)strtol(argv[1], NULL, 10));
	int rank, key;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, meet_other_job, &key, NULL);
	if (rank == 0)
		MPI_Comm_set_attr(MPI_COMM_SELF, key, argv + 2);
	return MPI_Finalize();
}
