// C++ routines of every kind. Each body calls mark(), on a line that a test finds by its comment.
#include <string>

#ifndef PLACEMENT
#define PLACEMENT __attribute__((noinline))
#endif

static volatile int sink;

extern "C" __attribute__((noinline)) void mark(int value)
{
	sink = value;
}

namespace ns
{
template <typename T> struct Grid {
	PLACEMENT inline explicit Grid(int n)
	{
		mark(n); // constructor
		sink = 1;
	}
	PLACEMENT inline ~Grid()
	{
		mark(2); // destructor
		sink = 2;
	}
	PLACEMENT inline T sweep(int n) const // start of sweep
	{
		mark(n + 3); // method
		return sink;
	}
	PLACEMENT inline bool operator<(const Grid &) const
	{
		mark(4); // operator
		return sink;
	}
};

template <typename T> PLACEMENT inline T twice(T value)
{
	mark(5); // function template
	return value + sink;
}

PLACEMENT inline std::string label()
{
	mark(6); // abi tag
	return std::string(sink & 3, 'x');
}
} // namespace ns

namespace
{
struct Hidden {
	PLACEMENT inline void work(int n)
	{
		mark(n + 7); // anonymous namespace
		sink = 7;
	}
};
} // namespace

PLACEMENT static inline void local(int n)
{
	mark(n + 8); // static function
	sink = 8;
}

__attribute__((noinline)) void spread(int n) // start of spread
{
#pragma omp parallel for
	for (int i = 0; i < n; i++)
		mark(i); // parallel body
#pragma omp parallel
	{
#pragma omp parallel
		mark(10); // nested parallel body
#pragma omp task
		mark(n + 11); // task
	}
}

struct Solver {
	PLACEMENT inline void relax(int n) // start of relax
	{
#pragma omp parallel for
		for (int i = 0; i < n; i++)
			mark(i + 12); // method's parallel body
	}
};

__attribute__((noinline)) int drive(int n)
{
	ns::Grid<double> grid(n);
	auto lambda = [n](int k) PLACEMENT { // start of lambda
		mark(n + k);                 // lambda
		sink = 9;
	};
	lambda(n);
	Hidden().work(n);
	local(n);
	spread(n);
	Solver().relax(n);
	double sum = grid.sweep(n); // call of sweep
	const auto &other = grid;
	return sum + (grid < other) + ns::twice<long>(n) + ns::label().size();
}

int main(int argc, char **)
{
	return drive(argc) < 0;
}
