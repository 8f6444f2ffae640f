// A Chebyshev opacity fit, summed for one cell at a time as a long dependent chain.
// property: low_ipc
// routine: evaluate_opacity
// build: gcc -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app
#include <stdio.h>

enum {
	CELLS = 1024,
	TERMS = 200,
	STEPS = 3300
};
#ifdef CURED
enum {
	BLOCK = 128
};
#else
enum {
	BLOCK = 1
};
#endif
static double fit[TERMS], temperature[CELLS], opacity[CELLS];

// Clenshaw's recurrence, for a block of cells side by side.
static void evaluate_opacity(int terms)
{
	for (int first = 0; first < CELLS; first += BLOCK) {
		const double *x = temperature + first;
		double b1[BLOCK] = {0}, b2[BLOCK] = {0};
		for (int k = terms - 1; k > 0; k--)
			for (int i = 0; i < BLOCK; i++) {
				double b = fit[k] + 2 * x[i] * b1[i] - b2[i];
				b2[i] = b1[i];
				b1[i] = b;
			}
		for (int i = 0; i < BLOCK; i++)
			opacity[first + i] = fit[0] + x[i] * b1[i] - b2[i];
	}
}

int main(void)
{
	int terms = 0;
	for (double c = 1; c > 1e-9 && terms < TERMS; c *= 0.9)
		fit[terms++] = c;
	for (int i = 0; i < CELLS; i++)
		temperature[i] = 0.9 * i / CELLS;
	for (int step = 0; step < STEPS; step++) {
		evaluate_opacity(terms);
		for (int i = 0; i < CELLS; i++)
			temperature[i] -= 1e-4 * opacity[i] * temperature[i];
	}
	printf("hottest cell %.6f\n", temperature[CELLS - 1]);
	return 0;
}
