// Settling grains shared out by height, so that the lower rank holds nearly all of them.
// property: load_imbalance
// routine: settle
// build: mpicxx -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicxx -O3 -march=native -g -DCURED $SOURCE -o app
#include <cmath>
#include <cstdio>
#include <mpi.h>
#include <vector>

struct Grains {
	std::vector<double> height, speed;
};

static double settle(Grains &grains, double dt)
{
	const size_t n = grains.height.size();
	for (int sub = 0; sub < 400; sub++)
		for (size_t i = 0; i < n; i++) {
			double v = grains.speed[i];
			v += dt * (-9.81 - 40 * v * std::fabs(v) - 3 * v);
			grains.speed[i] = v;
			grains.height[i] += dt * v;
		}
	double flux = 0;
	for (double v : grains.speed)
		flux += v;
	return flux;
}

int main(int argc, char **argv)
{
	const int count = 30000;
	int rank, ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	Grains grains;
	for (int i = 0; i < count; i++) {
		const double height = std::pow((i + 0.5) / count, 12);
#ifdef CURED
		const int owner = i % ranks;
#else
		const int owner = static_cast<int>(height * ranks);
#endif
		if (owner == rank) {
			grains.height.push_back(height);
			grains.speed.push_back(0);
		}
	}
	double flux = 0;
	for (int step = 0; step < 320; step++) {
		double mine = settle(grains, 1e-6);
		MPI_Allreduce(&mine, &flux, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	}
	if (rank == 0)
		std::printf("mean speed %.6f\n", flux / count);
	MPI_Finalize();
}
