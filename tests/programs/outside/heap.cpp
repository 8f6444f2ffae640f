// Lines that hold known parts of the heap. Its peak of 100 MB comes before the scratch is freed.
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

const size_t MB = 1000000;
static void *volatile kept;

struct Cell {
	std::array<char, 200> values;
};

__attribute__((noinline)) static void make_grid()
{
	kept = calloc(40, MB); // GRID
}

__attribute__((noinline)) static void make_cells()
{
	for (size_t i = 0; i < 30 * MB / sizeof(Cell); i++)
		kept = new Cell; // CELLS
}

__attribute__((noinline)) static void use_scratch()
{
	std::vector<char> scratch(30 * MB); // SCRATCH
	kept = scratch.data();
}

__attribute__((noinline)) static void churn()
{
	for (size_t i = 0; i < MB; i++) {
		kept = malloc(500); // CHURN
		free(kept);
	}
}

int main()
{
	make_grid();
	make_cells();
	use_scratch();
	churn();
	return 0;
}
