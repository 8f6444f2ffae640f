// For two ranks: a persistent request that outlives its communicator, and a collective. With
// an argument, also more open requests than MPICH allows.
#include "expect.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests

// Each has room for more than it gets.
static void many_open_requests(void)
{
	enum {
		MANY = 450000
	};
	static MPI_Request requests[MANY];
	static short in[MANY][2];
	if (RANK)
		return;
	for (int i = 0; i < MANY; i++)
		MPI_Irecv(in[i], 2, MPI_SHORT, 0, 0, MPI_COMM_SELF, &requests[i]);
	expect("MPI_Irecv", __FILE__, __LINE__ - 1, MANY, MANY * 2);
	for (int i = 0; i < MANY; i++)
		MPI_Send(&i, 1, MPI_SHORT, 0, 0, MPI_COMM_SELF);
	expect("MPI_Send", __FILE__, __LINE__ - 1, MANY, MANY * 2);
	COUNTS(MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE));
}

int main(int argc, char **argv)
{
	static int in[2000], out[2000];
	MPI_Comm reversed;
	MPI_Request request;
	COUNTS(MPI_Init(&argc, &argv));
	COUNTS(MPI_Comm_split(WORLD, 0, -RANK, &reversed));
	if (RANK)
		COUNTS(MPI_Send_init(out, 1, MPI_INT, 1, 0, reversed, &request));
	else
		COUNTS(MPI_Recv_init(in, 9, MPI_INT, MPI_ANY_SOURCE, 0, reversed, &request));
	COUNTS(MPI_Comm_free(&reversed));
	for (int i = 0; i < 5; i++) {
		MOVES(4, MPI_Start(&request));
		COUNTS(MPI_Wait(&request, MPI_STATUS_IGNORE));
	}
	COUNTS(MPI_Request_free(&request));
	if (argc > 1)
		many_open_requests();
	MOVES(8000, MPI_Alltoall(out, 1000, MPI_INT, in, 1000, MPI_INT, WORLD));
	COUNTS(MPI_Finalize());
	return 0;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
