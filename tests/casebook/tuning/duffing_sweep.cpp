// Midpoint steps for driven oscillators, with a new vector made for every small state.
// property: allocator
// routine: midpoint_step
// build: g++ -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g -DCURED $SOURCE -o app
#include <array>
#include <cstdio>
#include <vector>

constexpr size_t unknowns = 8;
#ifdef CURED
using State = std::array<double, unknowns>;
#else
using State = std::vector<double>;
#endif

// Four Duffing oscillators: the positions come first, then the velocities.
static void slope(const State &y, State &dy, double load)
{
	const size_t half = y.size() / 2;
	for (size_t i = 0; i < half; i++) {
		dy[i] = y[half + i];
		dy[half + i] = load + y[i] - y[i] * y[i] * y[i];
	}
}

static void midpoint_step(State &y, double load, double dt)
{
	State first = y, middle = y, second = y;
	slope(y, first, load);
	for (size_t i = 0; i < y.size(); i++)
		middle[i] += 0.5 * dt * first[i];
	slope(middle, second, load);
	for (size_t i = 0; i < y.size(); i++)
		y[i] += dt * second[i];
}

int main()
{
	std::vector<State> systems(200, State{0.1, 0.4, 0.8, 1.2, 0, 0, 0, 0});
	for (int step = 0; step < 180000; step++)
		for (size_t s = 0; s < systems.size(); s++)
			midpoint_step(systems[s], 1e-3 * s, 1e-3);
	double mean = 0;
	for (const State &y : systems)
		mean += y[0] / systems.size();
	std::printf("mean position %.6f\n", mean);
}
