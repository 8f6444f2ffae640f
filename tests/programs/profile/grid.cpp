// A class whose hot method is inlined into a free function, run by an OpenMP team.
#include <cstdio>

namespace physics
{
template <typename Real> class Grid
{
	Real value = 1;

      public:
	Real result() const
	{
		return value;
	}
	__attribute__((always_inline)) void relax(long steps)
	{
		for (long i = 0; i < steps; i++) {      // inner loop
			value = value / 1.000001 + 0.5; // hot line
		}
	}
};
} // namespace physics

__attribute__((noinline)) double solve(long steps)
{
	double sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
	{
		physics::Grid<double> grid;
		grid.relax(steps); // the inlined call
		sum += grid.result();
	}
	return sum;
}

int main(int argc, char **)
{
	std::printf("%.0f\n", solve(50000000L * argc));
}
