// Cooling of fuel pellets sorted by size, so that one thread gets all of the large ones.
// property: omp_imbalance
// routine: cool_batch
// build: g++ -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: g++ -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
#include <array>
#include <cstdio>
#include <vector>

constexpr int PELLETS = 96, MOST_CELLS = 1280, BATCHES = 18;
using Profile = std::array<double, MOST_CELLS>;

struct Pellet {
	int cells;
	double rim;
};

static void conduct(Profile &to, const Profile &from, int cells)
{
	for (int i = 1; i < cells - 1; i++)
		to[i] = 0.4 * (from[i - 1] + from[i + 1]) + 0.2 * from[i];
}

// A larger pellet has more cells, and is followed for longer.
static double rim_temperature(int cells, double coolant)
{
	Profile now, next;
	now.fill(1500);
	now[0] = now[cells - 1] = coolant;
	next = now;
	for (int step = 0; step < 8 * cells; step++) {
		conduct(next, now, cells);
		conduct(now, next, cells);
	}
	return now[cells / 16];
}

static void cool_batch(std::vector<Pellet> &pellets, double coolant)
{
#ifdef CURED
#pragma omp parallel for schedule(dynamic)
#else
#pragma omp parallel for
#endif
	for (int p = 0; p < PELLETS; p++)
		pellets[p].rim = rim_temperature(pellets[p].cells, coolant);
}

int main()
{
	std::vector<Pellet> pellets(PELLETS);
	for (int p = 0; p < PELLETS; p++)
		pellets[p].cells = MOST_CELLS - 12 * p;
	double sum = 0;
	for (int batch = 0; batch < BATCHES; batch++) {
		cool_batch(pellets, 550 + batch);
		for (const Pellet &pellet : pellets)
			sum += pellet.rim;
	}
	std::printf("mean temperature %g K\n", sum / (PELLETS * BATCHES));
	return 0;
}
