// Burgers' equation, with the restart file rewritten and synced to disk far too often.
// property: slow_io
// routine: write_restart
// build: gcc -O3 -march=native -g $SOURCE -o app -lm
// run: ./app
// cured-build: gcc -O3 -march=native -g -DCURED $SOURCE -o app -lm
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	N = 4096,
	STEPS = 150000
};
#ifdef CURED
enum {
	RESTART_EVERY = 50000
};
#else
enum {
	RESTART_EVERY = 25
};
#endif
static double u[N], half[N];

static void advance(const double *restrict from, double *restrict to)
{
	for (int i = 1; i < N - 1; i++)
		to[i] = from[i] - 0.05 * from[i] * (from[i + 1] - from[i - 1]) +
			0.1 * (from[i - 1] - 2 * from[i] + from[i + 1]);
}

static void write_restart(void)
{
	int fd = open("restart.bin", O_WRONLY | O_CREAT, 0644);
	if (fd < 0 || write(fd, u, sizeof u) != sizeof u || fsync(fd) || close(fd)) {
		perror("restart.bin");
		exit(1);
	}
}

int main(void)
{
	for (int i = 0; i < N; i++)
		u[i] = half[i] = 0.5 * sin(2 * M_PI * i / (N - 1));
	for (int step = 1; step <= STEPS; step++) {
		advance(u, half);
		advance(half, u);
		if (step % RESTART_EVERY == 0)
			write_restart();
	}
	printf("u at a quarter %.6f\n", u[N / 4]);
	return 0;
}
