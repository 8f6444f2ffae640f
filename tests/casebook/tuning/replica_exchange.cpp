// Two replicas of a particle set that swap their particles one message at a time.
// property: small_messages
// routine: swap_particles
// build: mpicxx -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicxx -O3 -march=native -g -DCURED $SOURCE -o app
#include <cstdio>
#include <mpi.h>
#include <vector>

static void swap_particles(std::vector<double> &x, std::vector<double> &incoming, int other)
{
	const int n = static_cast<int>(x.size());
#ifdef CURED
	MPI_Sendrecv(x.data(), n, MPI_DOUBLE, other, 0, incoming.data(), n, MPI_DOUBLE, other, 0,
		     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
	for (int i = 0; i < n; i++)
		MPI_Sendrecv(&x[i], 1, MPI_DOUBLE, other, 0, &incoming[i], 1, MPI_DOUBLE, other, 0,
			     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
	x.swap(incoming);
}

// Overdamped motion in a tilted double well.
static void anneal(std::vector<double> &x, double tilt)
{
	for (int step = 0; step < 1000; step++)
		for (double &at : x)
			at += 1e-4 * (tilt + at - at * at * at);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	std::vector<double> x(3000), incoming(x.size());
	for (size_t i = 0; i < x.size(); i++)
		x[i] = -1.5 + 3.0 * i / x.size();
	for (int round = 0; round < 1000; round++) {
		anneal(x, rank == 0 ? 0.2 : -0.1);
		swap_particles(x, incoming, 1 - rank);
	}
	int right = 0;
	for (double at : x)
		right += at > 0;
	std::printf("rank %d: %d in the right well\n", rank, right);
	MPI_Finalize();
}
