// A sweep over FitzHugh-Nagumo neurons, shared evenly between the threads.
// property: none
// build: g++ -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
#include <array>
#include <cstdio>
#include <vector>

constexpr int neurons = 256, steps = 450000;

static double mean_power(double current)
{
	const double dt = 0.01;
	std::array<double, neurons> voltage, recovery{}, power{};
	for (int i = 0; i < neurons; i++)
		voltage[i] = -1 + 2.0 * i / neurons;
	for (int step = 0; step < steps; step++)
		for (int i = 0; i < neurons; i++) {
			const double v = voltage[i], w = recovery[i];
			voltage[i] = v + dt * (v - (1.0 / 3) * v * v * v - w + current);
			recovery[i] = w + dt * 0.08 * (v + 0.7 - 0.8 * w);
			power[i] += v * v;
		}
	double sum = 0;
	for (double p : power)
		sum += p;
	return sum / neurons / steps;
}

int main()
{
	std::vector<double> power(64);
#pragma omp parallel for schedule(dynamic)
	for (size_t k = 0; k < power.size(); k++)
		power[k] = mean_power(0.3 + 0.01 * k);
	std::printf("power from %.4f to %.4f\n", power.front(), power.back());
}
