// A chain of masses on stiffening springs, built without optimization.
// property: unoptimized
// routine: move_masses
// build: g++ -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g $SOURCE -o app
#include <cmath>
#include <cstdio>
#include <vector>

struct Chain {
	std::vector<double> shift, speed, tension;
};

static void move_masses(Chain &chain, double dt)
{
	const size_t n = chain.shift.size();
	for (size_t i = 0; i + 1 < n; i++) {
		const double stretch = chain.shift[i + 1] - chain.shift[i];
		chain.tension[i] = stretch + 0.25 * stretch * stretch;
	}
	for (size_t i = 1; i + 1 < n; i++) {
		chain.speed[i] += dt * (chain.tension[i] - chain.tension[i - 1]);
		chain.shift[i] += dt * chain.speed[i];
	}
}

int main()
{
	const size_t n = 1024;
	const std::vector<double> zero(n);
	Chain chain{zero, zero, zero};
	for (size_t i = 0; i < n; i++)
		chain.shift[i] = std::sin(M_PI * i / (n - 1));
	for (int step = 0; step < 75000; step++)
		move_masses(chain, 0.1);
	std::printf("middle shift %.6f\n", chain.shift[n / 2]);
}
