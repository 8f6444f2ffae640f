// The user's work inside a library's loops, and a routine that is inlined into main.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <numeric>
#include <vector>
#ifdef WITH_TBB
#include <tbb/parallel_for.h>
#endif

static inline __attribute__((always_inline)) void relax(std::vector<double> &u)
{
	for (size_t i = 1; i < u.size(); i++) // RELAX
		u[i] = 1 / (2 + u[i - 1]);
}

static __attribute__((noinline)) void roots(std::vector<double> &u)
{
	auto body = [&u](size_t i) { // LAMBDA
		u[i] = 1 / (2 + u[i]) + 1 / (3 + u[i]) + 1 / (5 + u[i]);
	};
#ifdef WITH_TBB
	tbb::parallel_for(size_t{0}, u.size(), body);
#else
	static std::vector<size_t> indices(u.size());
	std::for_each (indices.begin(), indices.end(), body);
#endif
}

static __attribute__((noinline)) void shuffle(std::vector<double> &u)
{
	for (size_t i = 0; i < u.size(); i++)
		u[i] = static_cast<double>(i * 7919 % 10007);
	std::sort(u.begin(), u.end()); // SORT
}

int main()
{
	std::vector<double> u(100000, 1);
	for (auto end = std::clock() + CLOCKS_PER_SEC / 4; std::clock() < end;)
		relax(u);
	for (auto end = std::clock() + CLOCKS_PER_SEC / 4; std::clock() < end;)
		roots(u);
	for (auto end = std::clock() + CLOCKS_PER_SEC / 4; std::clock() < end;)
		shuffle(u);
	return u[1] < 0;
}
