// More requests in one wait than the log follows, a long loop of polls, and calls with no partner.
#include <mpi.h>
#include <unistd.h>

enum {
	MANY = 100,
	STEPS = 60
};

int main(int argc, char **argv)
{
	static int in[MANY][MANY], out[MANY];
	static MPI_Request requests[2 * MANY];
	int rank, found = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int step = 0; step < STEPS; step++) {
		int peer = step % 3 ? !rank : MPI_PROC_NULL;
		for (int i = 0; i < MANY; i++) {
			MPI_Irecv(in[i], MANY, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[i]);
			MPI_Issend(out, i, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[MANY + i]);
		}
		MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
	}
	if (rank == 1) {
		usleep(100000);
		MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	} else {
		while (!found)
			MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
		MPI_Recv(in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
	MPI_Finalize();
	return 0;
}
