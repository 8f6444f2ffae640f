// Autocorrelation at every lag, whose static schedule gives one thread all the long sums.
// property: omp_imbalance
// routine: correlate
// build: gcc -O3 -march=native -g -fopenmp $SOURCE -o app -lm
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: gcc -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app -lm
#include <math.h>
#include <stdio.h>

enum {
	SAMPLES = 40000,
	RECORDS = 16
};
static double velocity[SAMPLES], correlation[SAMPLES];

static void correlate(void)
{
#ifdef CURED
#pragma omp parallel for schedule(dynamic, 64)
#else
#pragma omp parallel for schedule(static)
#endif
	for (int lag = 0; lag < SAMPLES; lag++) {
		double sum = 0;
#pragma omp simd reduction(+ : sum)
		for (int t = 0; t < SAMPLES - lag; t++)
			sum += velocity[t] * velocity[t + lag];
		correlation[lag] += sum / (SAMPLES - lag);
	}
}

int main(void)
{
	for (int record = 0; record < RECORDS; record++) {
		for (int t = 0; t < SAMPLES; t++)
			velocity[t] = cos(0.01 * t + record) + 0.3 * sin(0.37 * t);
		correlate();
	}
	printf("C(100) / C(0) = %.6f\n", correlation[100] / correlation[0]);
	return 0;
}
