// A bank of filters over a seismic trace, built for the oldest x86-64 vector unit.
// property: narrow_vectors
// routine: apply_filter
// build: gcc -O3 -g $SOURCE -o app -lm
// run: ./app
// cured-build: gcc -O3 -march=native -g $SOURCE -o app -lm
#include <math.h>
#include <stdio.h>

enum {
	SAMPLES = 3072,
	TAPS = 128,
	BANDS = 80000
};
static float trace[SAMPLES + TAPS], filtered[SAMPLES], taps[TAPS];

static void apply_filter(void)
{
	for (int i = 0; i < SAMPLES; i++)
		filtered[i] = 0;
	for (int k = 0; k < TAPS; k += 4)
		for (int i = 0; i < SAMPLES; i++)
			filtered[i] += taps[k] * trace[i + k] + taps[k + 1] * trace[i + k + 1] +
				       taps[k + 2] * trace[i + k + 2] +
				       taps[k + 3] * trace[i + k + 3];
}

int main(void)
{
	static float stack[SAMPLES];
	for (int i = 0; i < SAMPLES + TAPS; i++)
		trace[i] = sinf(1e-4f * i * i);
	for (int band = 0; band < BANDS; band++) {
		float width = 4 + 60.0f * band / BANDS;
		for (int k = 0; k < TAPS; k++) {
			float t = (k - 0.5f * TAPS) / width;
			taps[k] = (1 - t * t) / (1 + t * t * t * t);
		}
		apply_filter();
		for (int i = 0; i < SAMPLES; i++)
			stack[i] += filtered[i] * filtered[i];
	}
	printf("power at sample 500: %g\n", stack[500] / BANDS);
	return 0;
}
