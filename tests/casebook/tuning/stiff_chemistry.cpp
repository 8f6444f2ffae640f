// Chemistry in a flame, where the static schedule gives one thread all the stiff cells.
// property: omp_imbalance
// routine: burn
// build: g++ -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: g++ -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
#include <array>
#include <cstdio>
#include <vector>

struct Row {
	std::array<double, 256> fuel;
	double rate;
};

static void burn(std::vector<Row> &rows, double dt)
{
#ifdef CURED
#pragma omp parallel for schedule(dynamic)
#else
#pragma omp parallel for
#endif
	for (size_t r = 0; r < rows.size(); r++) {
		// Faster reactions need shorter steps to stay stable.
		const double rate = rows[r].rate;
		const int substeps = 1 + static_cast<int>(100 * rate * dt);
		const double h = dt / substeps;
		auto fuel = rows[r].fuel;
		for (int s = 0; s < substeps; s++)
			for (double &y : fuel)
				y += h * (1 - y - rate * y * y);
		rows[r].fuel = fuel;
	}
}

int main()
{
	std::vector<Row> rows(200);
	for (size_t r = 0; r < rows.size(); r++) {
		rows[r].fuel.fill(1);
		rows[r].rate = r < 80 ? 8000 : 300;
	}
	for (int step = 0; step < 80; step++)
		burn(rows, 0.01);
	std::printf("fuel %.5f in the flame, %.5f outside\n", rows[0].fuel[0], rows[199].fuel[0]);
}
