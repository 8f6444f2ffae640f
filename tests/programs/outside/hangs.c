// Three ranks that never end, in the way that the argument names. Rank 0 makes the file `stuck`.
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGE = 100000,
	TAG = 7
};
static double field[LARGE];

__attribute__((noinline)) void read_input(void)
{
	int never[2];
	if (pipe(never) || read(never[0], field, 1))
		perror("read_input");
}

int main(int argc, char **argv)
{
	int rank, done = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm reversed;
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
	if (rank == 0)
		fclose(fopen("stuck", "w"));
	MPI_Request request;
	if (!strcmp(argv[1], "straggler") && rank == 1) {
		read_input();
	} else if (!strcmp(argv[1], "straggler") || rank == 2) {
		MPI_Barrier(MPI_COMM_WORLD);
	} else if (!strcmp(argv[1], "sends")) {
		MPI_Send(field, LARGE, MPI_DOUBLE, 1 - rank, TAG, MPI_COMM_WORLD); // SENDS
	} else {
		// In `reversed`, ranks 0 and 1 are 2 and 1.
		MPI_Irecv(field, 1, MPI_DOUBLE, rank + 1, TAG + rank, reversed, &request);
		while (rank == 0 && !done)
			MPI_Test(&request, &done, MPI_STATUS_IGNORE);
		MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
	}
	MPI_Finalize();
	return 0;
}
