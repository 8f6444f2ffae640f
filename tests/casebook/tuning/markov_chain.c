// The spread of populations under a dense Markov chain, by an optimized matrix product.
// property: none
// build: gcc -O3 -march=native -g $SOURCE -o app $OPENBLAS
// run: ./app
#include <stdio.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
	    const double *, const int *, const double *, const int *, const double *, double *,
	    const int *);

enum {
	STATES = 600,
	STEPS = 60
};
static double transition[STATES * STATES], now[STATES * STATES], next[STATES * STATES];

static void propagate(const double *from, double *to)
{
	const int n = STATES;
	const double one = 1, zero = 0;
	dgemm_("N", "N", &n, &n, &n, &one, transition, &n, from, &n, &zero, to, &n);
}

int main(void)
{
	for (int j = 0; j < STATES; j++) {
		double *column = transition + j * STATES, sum = 0;
		for (int i = 0; i < STATES; i++) {
			column[i] = 1.0 / (1 + (i - j) * (i - j));
			sum += column[i];
		}
		for (int i = 0; i < STATES; i++)
			column[i] /= sum;
		now[j * STATES + j] = 1;
	}
	for (int step = 0; step < STEPS; step++) {
		propagate(now, next);
		propagate(next, now);
	}
	printf("chance of return %.6f\n", now[0]);
	return 0;
}
