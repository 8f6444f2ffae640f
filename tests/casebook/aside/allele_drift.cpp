// Genetic drift in two populations, whose shared fitness table the root alone fills.
// property: wait_at_collective
// routine: (fitness_table|share_fitness)
// build: mpicxx -O3 -march=native -g -DOMPI_SKIP_MPICXX $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicxx -O3 -march=native -g -DOMPI_SKIP_MPICXX -DCURED $SOURCE -o app
#include <cstdint>
#include <cstdio>
#include <mpi.h>
#include <vector>

constexpr int LOCI = 2048, HABITATS = 4000, GENERATIONS = 600, SEASONS = 1000;

static uint32_t scramble(uint32_t x)
{
	x = (x ^ (x >> 16)) * 0x7feb352du;
	x = (x ^ (x >> 15)) * 0x846ca68bu;
	return x ^ (x >> 16);
}

// The advantage of each allele, averaged over random habitats.
static void fitness_table(float *advantage, int first, int count, uint32_t season)
{
	for (int locus = first; locus < first + count; locus++) {
		uint32_t seed = scramble(season * LOCI + locus);
		int favourable = 0;
		for (int habitat = 0; habitat < HABITATS; habitat++)
			favourable += scramble(scramble(seed + habitat) ^ season) >> 31;
		advantage[locus] = 0.01f * (float(favourable) / HABITATS - 0.5f);
	}
}

static void share_fitness(std::vector<float> &advantage, int rank, int ranks, int season)
{
	int share = LOCI / ranks;
#ifdef CURED
	fitness_table(advantage.data(), rank * share, share, season);
	MPI_Allgather(MPI_IN_PLACE, 0, MPI_FLOAT, advantage.data(), share, MPI_FLOAT,
		      MPI_COMM_WORLD);
#else
	if (rank == 0)
		fitness_table(advantage.data(), 0, share * ranks, season);
	MPI_Bcast(advantage.data(), LOCI, MPI_FLOAT, 0, MPI_COMM_WORLD);
#endif
}

static void breed(float *__restrict frequency, const float *__restrict advantage, uint32_t seed)
{
	for (int locus = 0; locus < LOCI; locus++) {
		float p = frequency[locus], luck = int32_t(scramble(seed + locus)) * 1e-12f;
		frequency[locus] = p + p * (1 - p) * (advantage[locus] + luck);
	}
}

int main(int argc, char **argv)
{
	int rank, ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	std::vector<float> frequency(LOCI, 0.5f), advantage(LOCI);
	uint32_t seed = rank + 1;
	for (int season = 0; season < SEASONS; season++) {
		share_fitness(advantage, rank, ranks, season);
		for (int generation = 0; generation < GENERATIONS; generation++) {
			seed = scramble(seed);
			breed(frequency.data(), advantage.data(), seed);
		}
	}
	double diversity = 0;
	for (float p : frequency)
		diversity += 2 * p * (1 - p);
	std::printf("population %d: heterozygosity %g\n", rank, diversity / LOCI);
	MPI_Finalize();
	return 0;
}
