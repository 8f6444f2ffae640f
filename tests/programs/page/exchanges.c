// Sends from three C++ methods whose names begin alike, as LAMMPS does. It is built without -g.
#include <mpi.h>

#define METHOD(name, symbol)                                                                       \
	void name(int peer) __asm__(symbol);                                                       \
	__attribute__((noinline)) void name(int peer)                                              \
	{                                                                                          \
		int in, out = 0;                                                                   \
		MPI_Request request;                                                               \
		MPI_Irecv(&in, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);                     \
		MPI_Send(&out, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);                               \
		MPI_Wait(&request, MPI_STATUS_IGNORE);                                             \
	}
METHOD(forward, "_ZN21MOLECULAR_DYNAMICS_NS18BrickCommunication12forward_commEi")
METHOD(reverse, "_ZN21MOLECULAR_DYNAMICS_NS18BrickCommunication12reverse_commEi")
METHOD(borders, "_ZN21MOLECULAR_DYNAMICS_NS18BrickCommunication7bordersEi")

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	forward(!rank);
	reverse(!rank);
	borders(!rank);
	MPI_Finalize();
}
