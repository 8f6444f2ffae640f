// Particle-in-cell charge deposition that enters a critical section for every particle.
// property: omp_contention
// routine: deposit
// build: g++ -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: g++ -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
#include <cstdio>
#include <random>
#include <vector>

constexpr int cells = 512;

static void deposit(std::vector<double> &x, const std::vector<double> &v, double *rho)
{
#ifdef CURED
#pragma omp parallel for reduction(+ : rho[:cells + 1])
#else
#pragma omp parallel for
#endif
	for (size_t p = 0; p < x.size(); p++) {
		double at = x[p] + v[p];
		at += at < 0 ? cells : at >= cells ? -cells : 0;
		x[p] = at;
		const int cell = static_cast<int>(at);
		const double share = at - cell;
#ifndef CURED
#pragma omp critical
#endif
		{
			rho[cell] += 1 - share;
			rho[cell + 1] += share;
		}
	}
}

int main()
{
	std::mt19937 random(7);
	std::uniform_real_distribution<double> place(0, cells), speed(-0.5, 0.5);
	std::vector<double> x(100000), v(x.size()), rho(cells + 1);
	for (size_t p = 0; p < x.size(); p++) {
		x[p] = place(random);
		v[p] = speed(random);
	}
	const int steps = 400;
	for (int step = 0; step < steps; step++)
		deposit(x, v, rho.data());
	std::printf("mean charge in the middle cell %.4f\n", rho[cells / 2] / steps);
}
