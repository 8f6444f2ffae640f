// Migrating sand dunes, whose profile is saved as text at every survey.
// property: formatted_io
// routine: save_profile
// build: g++ -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g -DCURED $SOURCE -o app
#include <cmath>
#include <cstdio>
#include <fstream>
#include <vector>

constexpr int CELLS = 2000, SURVEYS = 2000, STEPS = 900;

// Wind carries more sand over the crests, and slopes creep downhill.
static void blow(std::vector<float> &next, std::vector<float> &height)
{
	height[0] = height[CELLS];
	height[CELLS + 1] = height[1];
	for (int i = 1; i <= CELLS; i++) {
		float carried = height[i] * height[i] - height[i - 1] * height[i - 1];
		float creep = height[i - 1] - 2 * height[i] + height[i + 1];
		next[i] = height[i] - 1e-4f * carried + 1e-3f * creep;
	}
}

static void save_profile(std::ofstream &out, const std::vector<float> &height)
{
#ifdef CURED
	out.write(reinterpret_cast<const char *>(&height[1]), CELLS * sizeof(float));
#else
	for (int i = 1; i <= CELLS; i++)
		out << height[i] << ' ';
	out << '\n';
#endif
}

int main()
{
	std::vector<float> height(CELLS + 2), next(CELLS + 2);
	for (int i = 1; i <= CELLS; i++)
		height[i] = 2 + std::sin(6 * M_PI * i / CELLS);
	std::ofstream out("profiles.dat", std::ios::binary);
	out.precision(9);
	for (int survey = 0; survey < SURVEYS; survey++) {
		for (int step = 0; step < STEPS; step++) {
			blow(next, height);
			blow(height, next);
		}
		save_profile(out, height);
	}
	out.close();
	std::printf("height at the marker %g m\n", height[CELLS / 3]);
	std::remove("profiles.dat");
	return out ? 0 : 1;
}
