// Counts of detector hits by channel, with the threads' counters side by side in memory.
// property: false_sharing
// routine: count_hits
// build: gcc -O3 -march=native -g -fopenmp $SOURCE -o app
// run: env OMP_NUM_THREADS=2 ./app
// cured-build: gcc -O3 -march=native -g -fopenmp -DCURED $SOURCE -o app
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	HITS = 2000000,
	CHANNELS = 64,
	MAX_THREADS = 2,
	THRESHOLDS = 130
};
static unsigned char channel[HITS];
static float pulse[HITS];
#ifdef CURED
static _Alignas(128) long counts[MAX_THREADS][CHANNELS];
#define COUNT(c, thread) counts[thread][c]
#else
static long counts[CHANNELS][MAX_THREADS];
#define COUNT(c, thread) counts[c][thread]
#endif

static void count_hits(float threshold)
{
#pragma omp parallel num_threads(MAX_THREADS)
	{
		int me = omp_get_thread_num();
#pragma omp for
		for (int i = 0; i < HITS; i++)
			COUNT(channel[i], me) += pulse[i] > threshold;
	}
}

int main(void)
{
	for (int i = 0; i < HITS; i++) {
		channel[i] = lrand48() % CHANNELS;
		pulse[i] = drand48();
	}
	for (int t = 0; t < THRESHOLDS; t++)
		count_hits((float)t / THRESHOLDS);
	long total = 0;
	for (int thread = 0; thread < MAX_THREADS; thread++)
		total += COUNT(0, thread);
	printf("hits over threshold in channel 0: %ld\n", total);
	return 0;
}
