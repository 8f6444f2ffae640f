// The nearest known compound to each candidate, by the bits that their fingerprints share.
// property: none
// build: g++ -O3 -march=native -g $SOURCE -o app
// run: ./app
#include <array>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

constexpr int WORDS = 32, KNOWN = 1500, CANDIDATES = 400000;
using Fingerprint = std::array<uint64_t, WORDS>;

// Each feature is present in a quarter of the compounds.
static Fingerprint random_compound(std::mt19937_64 &random)
{
	Fingerprint print;
	for (uint64_t &word : print) {
		word = random();
		word &= random();
	}
	return print;
}

static int nearest_distance(const Fingerprint &candidate, const std::vector<Fingerprint> &known)
{
	int nearest = 64 * WORDS;
	for (const Fingerprint &other : known) {
		int distance = 0;
		for (int w = 0; w < WORDS; w++)
			distance += __builtin_popcountll(candidate[w] ^ other[w]);
		if (distance < nearest)
			nearest = distance;
	}
	return nearest;
}

int main()
{
	std::mt19937_64 random(21);
	std::vector<Fingerprint> known(KNOWN);
	for (Fingerprint &print : known)
		print = random_compound(random);
	int novel = 0;
	for (int c = 0; c < CANDIDATES; c++)
		novel += nearest_distance(random_compound(random), known) > 710;
	std::printf("%d of %d candidates are novel\n", novel, CANDIDATES);
	return 0;
}
