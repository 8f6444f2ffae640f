// Ions in a trap, whose positions are streamed to the trajectory file as text.
// property: formatted_io
// routine: dump_positions
// build: g++ -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g -DCURED $SOURCE -o app
#include <fstream>
#include <iostream>
#include <vector>

static void move_ions(std::vector<double> &x, std::vector<double> &v, double dt)
{
	for (int step = 0; step < 400; step++)
		for (size_t i = 0; i < x.size(); i++) {
			v[i] -= dt * x[i] * (1 + 0.2 * x[i] * x[i]);
			x[i] += dt * v[i];
		}
}

static void dump_positions(std::ofstream &out, const std::vector<double> &x)
{
#ifdef CURED
	out.write(reinterpret_cast<const char *>(x.data()), x.size() * sizeof x[0]);
#else
	for (double at : x)
		out << at << ' ';
	out << '\n';
#endif
}

int main()
{
	std::vector<double> x(10000), v(x.size());
	for (size_t i = 0; i < x.size(); i++)
		x[i] = 0.1 + 1e-4 * i;
	std::ofstream out("trajectory.dat", std::ios::binary);
	out.precision(17);
	for (int frame = 0; frame < 450; frame++) {
		move_ions(x, v, 1e-3);
		dump_positions(out, x);
	}
	out.close();
	std::cout << "last ion at " << x.back() << '\n';
	return out ? 0 : 1;
}
