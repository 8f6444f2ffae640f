// Local alignment of a protein against a library, built without optimization.
// property: unoptimized
// routine: best_score
// build: g++ -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g $SOURCE -o app
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

constexpr int RESIDUES = 20, LENGTH = 400, LIBRARY = 500, GAP = 4;
using Protein = std::vector<int>;

static Protein random_protein(std::minstd_rand &random)
{
	Protein protein(LENGTH);
	for (int &residue : protein)
		residue = random() % RESIDUES;
	return protein;
}

// Smith-Waterman, one row at a time.
static int best_score(const Protein &a, const Protein &b)
{
	std::vector<int> above(LENGTH + 1), row(LENGTH + 1);
	int best = 0;
	for (int i = 0; i < LENGTH; i++) {
		for (int j = 1; j <= LENGTH; j++) {
			int match = above[j - 1] + (a[i] == b[j - 1] ? 5 : -2);
			row[j] = std::max(std::max(match, above[j] - GAP), 0);
		}
		for (int j = 1; j <= LENGTH; j++) {
			row[j] = std::max(row[j], row[j - 1] - GAP);
			best = std::max(best, row[j]);
		}
		row.swap(above);
	}
	return best;
}

int main()
{
	std::minstd_rand random(7);
	const Protein query = random_protein(random);
	int best = 0, closest = 0;
	for (int entry = 0; entry < LIBRARY; entry++) {
		int score = best_score(query, random_protein(random));
		if (score > best) {
			best = score;
			closest = entry;
		}
	}
	std::printf("entry %d is closest, with a score of %d\n", closest, best);
	return 0;
}
