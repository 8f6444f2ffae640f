// The response of each voxel of a brain scan to a stimulus, summed across the frames in memory.
// property: memory_bound
// routine: correlate
// build: gcc -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app
#include <stdio.h>
#include <stdlib.h>

enum {
	VOXELS = 64 * 64,
	FRAMES = 1000,
	DELAYS = 500,
	PERIOD = 500
};

static void scan(float *signal)
{
	for (unsigned i = 0; i < FRAMES * VOXELS; i++)
		signal[i] = 100 + (i * 2654435761u >> 28);
	for (int t = 0; t < FRAMES; t++)
		signal[t * VOXELS + 777] += (t + 30) % PERIOD < PERIOD / 2 ? 5 : 0;
}

static void correlate(float *restrict response, const float *signal, const float *stimulus)
{
#ifdef CURED
	for (int v = 0; v < VOXELS; v++)
		response[v] = 0;
	for (int t = 0; t < FRAMES; t++)
		for (int v = 0; v < VOXELS; v++)
			response[v] += stimulus[t] * signal[t * VOXELS + v];
#else
	for (int v = 0; v < VOXELS; v++) {
		float sum = 0;
		for (int t = 0; t < FRAMES; t++)
			sum += stimulus[t] * signal[t * VOXELS + v];
		response[v] = sum;
	}
#endif
}

int main(void)
{
	static float response[VOXELS], stimulus[FRAMES];
	float *signal = malloc(sizeof *signal * FRAMES * VOXELS), best = 0;
	int voxel = 0, lag = 0;
	if (!signal)
		return 1;
	scan(signal);
	for (int delay = 0; delay < DELAYS; delay++) {
		for (int t = 0; t < FRAMES; t++)
			stimulus[t] = (t + delay) % PERIOD < PERIOD / 2 ? 1 : -1;
		correlate(response, signal, stimulus);
		for (int v = 0; v < VOXELS; v++)
			if (response[v] > best) {
				best = response[v];
				voxel = v;
				lag = delay;
			}
	}
	printf("voxel %d responds most, at a delay of %d\n", voxel, lag);
	free(signal);
	return 0;
}
