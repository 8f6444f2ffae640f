// Stacking telescope exposures, with a large frame allocated and freed for each of them.
// property: page_faults
// routine: (add_exposure|expose)
// build: gcc -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	SIDE = 3072,
	BIN = 16,
	COARSE = SIDE / BIN,
	EXPOSURES = 54
};

static uint32_t stack[COARSE][SIDE];

// Sky glow, and photon noise as a sum of random bytes.
static void expose(uint32_t *frame, uint32_t seed)
{
	for (uint32_t i = 0; i < SIDE * SIDE; i++) {
		uint32_t x = seed * SIDE * SIDE + i, counts = 100;
		for (int draw = 0; draw < 12; draw++) {
			x = (x ^ (x >> 15)) * 0x846ca68bu + 1;
			counts += x >> 24;
		}
		frame[i] = counts;
	}
}

static void bin_rows(const uint32_t *frame)
{
	for (int row = 0; row < SIDE; row++)
		for (int i = 0; i < SIDE; i++)
			stack[row / BIN][i] += frame[row * SIDE + i];
}

static void add_exposure(uint32_t seed)
{
	static uint32_t *frame;
	if (!frame)
		frame = malloc(sizeof *frame * SIDE * SIDE);
	if (!frame)
		exit(1);
	expose(frame, seed);
	bin_rows(frame);
#ifndef CURED
	free(frame);
	frame = NULL;
#endif
}

int main(void)
{
	for (int exposure = 0; exposure < EXPOSURES; exposure++)
		add_exposure(exposure);
	uint64_t total = 0;
	for (int row = 0; row < COARSE; row++)
		for (int i = 0; i < SIDE; i++)
			total += stack[row][i];
	printf("sky level %g\n", (double)total / EXPOSURES / SIDE / SIDE);
	return 0;
}
