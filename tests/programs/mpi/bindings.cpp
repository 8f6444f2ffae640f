// MPI from a C++ class on two ranks: through the C interface, or with -DCLASSES the MPI:: one.
#include "expect.h"

#include <vector>

class Ring
{
	std::vector<double> out = std::vector<double>(10, RANK + 1), in = std::vector<double>(20);
	int peer = 1 - RANK;

      public:
	double exchange();
};

#ifdef CLASSES
#define AS(name, bytes, call) ((call), expect(name, __FILE__, __builtin_LINE(), 1, bytes))

double Ring::exchange()
{
	MPI::Intracomm &world = MPI::COMM_WORLD;
	MPI::Request request;
	AS("MPI_Irecv", 80, request = world.Irecv(in.data(), 20, MPI::DOUBLE, peer, 0));
	AS("MPI_Send", 80, world.Send(out.data(), 10, MPI::DOUBLE, peer, 0));
	AS("MPI_Wait", 0, request.Wait());
	AS("MPI_Allreduce", 8, world.Allreduce(MPI::IN_PLACE, in.data(), 1, MPI::DOUBLE, MPI::SUM));
	return in[0];
}
#else
// The checker does not follow a request through the macros.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
double Ring::exchange()
{
	MPI_Request request;
	MOVES(80, MPI_Irecv(in.data(), 20, MPI_DOUBLE, peer, 0, WORLD, &request));
	MOVES(80, MPI_Send(out.data(), 10, MPI_DOUBLE, peer, 0, WORLD));
	COUNTS(MPI_Wait(&request, MPI_STATUS_IGNORE));
	MOVES(8, MPI_Allreduce(MPI_IN_PLACE, in.data(), 1, MPI_DOUBLE, MPI_SUM, WORLD));
	return in[0];
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
#endif

int main(int argc, char **argv)
{
	COUNTS(MPI_Init(&argc, &argv));
	double total = Ring().exchange();
	if (RANK == 0)
		printf("total %g\n", total);
	COUNTS(MPI_Finalize());
}
