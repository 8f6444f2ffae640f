// A census of the short words in sequencing reads, counted inside a critical section.
// property: omp_contention
// routine: count_words
// build: gcc -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: gcc -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
#include <stdint.h>
#include <stdio.h>

enum {
	WORD = 6,
	WORDS = 1 << 2 * WORD,
	LENGTH = 4000,
	READS = 420000
};

static void sequence(uint8_t *bases, uint32_t read)
{
	for (uint32_t i = 0; i < LENGTH; i++) {
		uint32_t x = (read * LENGTH + i) * 0x9e3779b1u;
		x = (x ^ (x >> 15)) * 0x846ca68bu;
		bases[i] = x >> 30;
	}
}

static void add_read(uint32_t *census, const uint8_t *bases)
{
	unsigned word = 0;
	for (int i = 0; i < WORD - 1; i++)
		word = word << 2 | bases[i];
	for (int i = WORD - 1; i < LENGTH; i++) {
		word = word << 2 | bases[i];
		census[word % WORDS]++;
	}
}

static void count_words(uint32_t *census)
{
#ifdef CURED
#pragma omp parallel for schedule(dynamic, 500) reduction(+ : census[:WORDS])
#else
#pragma omp parallel for schedule(dynamic, 500)
#endif
	for (int read = 0; read < READS; read++) {
		uint8_t bases[LENGTH];
		sequence(bases, read);
#ifndef CURED
#pragma omp critical
#endif
		add_read(census, bases);
	}
}

int main(void)
{
	static uint32_t census[WORDS];
	count_words(census);
	int commonest = 0;
	for (int word = 1; word < WORDS; word++)
		if (census[word] > census[commonest])
			commonest = word;
	for (int i = WORD - 1; i >= 0; i--)
		putchar("ACGT"[commonest >> 2 * i & 3]);
	printf(" was seen %u times\n", census[commonest]);
	return 0;
}
