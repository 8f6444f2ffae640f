// Fires in random forests, with a new list of neighbours for every burning tree.
// property: allocator
// routine: (neighbours|burn)
// build: g++ -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g -DCURED $SOURCE -o app
#include <array>
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int SIDE = 160, FORESTS = 2000;

#ifdef CURED
static std::array<int, 4> neighbours(int site)
{
	return {site - SIDE, site - 1, site + 1, site + SIDE};
}
#else
static std::vector<int> neighbours(int site)
{
	std::vector<int> sites;
	sites.push_back(site - SIDE);
	sites.push_back(site - 1);
	sites.push_back(site + 1);
	sites.push_back(site + SIDE);
	return sites;
}
#endif

// The border stays bare, so that no fire leaves the grid.
static void plant(std::vector<int> &tree, uint32_t seed)
{
	for (int row = 1; row < SIDE - 1; row++)
		for (int site = row * SIDE + 1; site < (row + 1) * SIDE - 1; site++) {
			uint32_t x = (seed * SIDE * SIDE + site) * 0x9e3779b1u;
			x = (x ^ (x >> 15)) * 0x846ca68bu;
			tree[site] = (x >> 24) < 180;
		}
}

// Lights the first row, and returns the number of trees that burn.
static int burn(std::vector<int> &tree, std::vector<int> &front)
{
	int lit = 0;
	for (int site = SIDE; site < 2 * SIDE; site++) {
		front[lit] = site;
		lit += tree[site];
		tree[site] = 0;
	}
	for (int done = 0; done < lit; done++)
		for (int site : neighbours(front[done])) {
			front[lit] = site;
			lit += tree[site];
			tree[site] = 0;
		}
	return lit;
}

int main()
{
	std::vector<int> tree(SIDE * SIDE), front(SIDE * SIDE);
	double burnt = 0;
	for (int forest = 0; forest < FORESTS; forest++) {
		plant(tree, forest);
		burnt += burn(tree, front);
	}
	std::printf("burnt share of the land %g\n", burnt / FORESTS / (SIDE * SIDE));
	return 0;
}
