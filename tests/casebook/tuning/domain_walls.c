// A lattice field relaxation that looks for a stop file after every short sweep.
// property: kernel_time
// routine: stop_requested
// build: gcc -O3 -march=native -g $SOURCE -o app -lm
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app -lm
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
	SITES = 512,
	SWEEPS = 2000000
};
#ifdef CURED
enum {
	CHECK_EVERY = 100000
};
#else
enum {
	CHECK_EVERY = 1
};
#endif
static double phi[SITES], next[SITES];

// The user ends a run cleanly by creating this file.
static int stop_requested(void)
{
	struct stat info;
	return stat("STOP", &info) == 0;
}

static void relax(const double *restrict in, double *restrict out)
{
	for (int i = 1; i < SITES - 1; i++)
		out[i] = in[i] + 0.1 * (in[i - 1] - 2 * in[i] + in[i + 1]) +
			 0.01 * in[i] * (1 - in[i] * in[i]);
}

int main(void)
{
	for (int i = 0; i < SITES; i++)
		phi[i] = next[i] = 0.1 * cos(0.05 * i);
	for (int sweep = 0; sweep < SWEEPS; sweep++) {
		if (sweep % CHECK_EVERY == 0 && stop_requested())
			break;
		relax(phi, next);
		relax(next, phi);
	}
	int walls = 0;
	for (int i = 1; i < SITES; i++)
		walls += phi[i - 1] * phi[i] < 0;
	printf("%d domain walls\n", walls);
	return 0;
}
