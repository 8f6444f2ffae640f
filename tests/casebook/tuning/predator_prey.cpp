// A parameter study of predators and prey, dealt evenly to the ranks and summed once.
// property: none
// build: mpicxx -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
#include <array>
#include <cstdio>
#include <mpi.h>

constexpr int habitats = 256, steps = 300000, trials = 64;

static double final_predators(double death)
{
	const double dt = 1e-3;
	std::array<double, habitats> prey, predators;
	for (int i = 0; i < habitats; i++) {
		prey[i] = 0.5 + 0.002 * i;
		predators[i] = 0.4;
	}
	for (int step = 0; step < steps; step++)
		for (int i = 0; i < habitats; i++) {
			const double eaten = prey[i] * predators[i];
			prey[i] += dt * (prey[i] * (1 - 0.1 * prey[i]) - eaten);
			predators[i] += dt * (0.7 * eaten - death * predators[i]);
		}
	double sum = 0;
	for (double count : predators)
		sum += count;
	return sum / habitats;
}

int main(int argc, char **argv)
{
	int rank, ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	double mine = 0, total = 0;
	for (int trial = rank; trial < trials; trial += ranks)
		mine += final_predators(0.3 + 0.01 * trial);
	MPI_Reduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		std::printf("mean predators %.6f\n", total / trials);
	MPI_Finalize();
}
