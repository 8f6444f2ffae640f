// A weighted stack of telescope frames, summed pixel by pixel across the frames.
// property: memory_bound
// routine: stack_frames
// build: gcc -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app
#include <stdio.h>

enum {
	FRAMES = 256,
	PIXELS = 256 * 256,
	WEIGHTINGS = 90
};
static float frame[FRAMES][PIXELS], weight[FRAMES], image[PIXELS];

static void stack_frames(int frames)
{
#ifdef CURED
	for (int p = 0; p < PIXELS; p++)
		image[p] = 0;
	for (int f = 0; f < frames; f++)
		for (int p = 0; p < PIXELS; p++)
			image[p] += weight[f] * frame[f][p];
#else
	for (int p = 0; p < PIXELS; p++) {
		float sum = 0;
		for (int f = 0; f < frames; f++)
			sum += weight[f] * frame[f][p];
		image[p] = sum;
	}
#endif
}

int main(void)
{
	for (int f = 0; f < FRAMES; f++)
		for (int p = 0; p < PIXELS; p++)
			frame[f][p] = (p * 31 + f * 17) & 255;
	double peak = 0;
	for (int w = 0; w < WEIGHTINGS; w++) {
		// Each trial drops one more of the frames with the worst seeing.
		int frames = FRAMES - w;
		for (int f = 0; f < frames; f++)
			weight[f] = 1.0f / (1 + 0.01f * f);
		stack_frames(frames);
		for (int p = 0; p < PIXELS; p++)
			peak = image[p] > peak ? image[p] : peak;
	}
	printf("brightest pixel %.2f\n", peak);
	return 0;
}
