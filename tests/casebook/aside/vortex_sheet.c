// The roll-up of a vortex sheet, with the blobs shared evenly between the ranks.
// property: none
// build: mpicc -O3 -march=native -ffast-math -g $SOURCE -o app -lm
// run: mpirun -np 2 ./app
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum {
	BLOBS = 12288,
	STEPS = 130
};

static float x[BLOBS], y[BLOBS], strength[BLOBS], u[BLOBS], v[BLOBS];

static void induce(int first, int count)
{
	for (int i = first; i < first + count; i++) {
		float across = 0, up = 0;
		for (int j = 0; j < BLOBS; j++) {
			float dx = x[i] - x[j], dy = y[i] - y[j];
			float weight = strength[j] / (dx * dx + dy * dy + 0.01f);
			across -= weight * dy;
			up += weight * dx;
		}
		u[i] = across;
		v[i] = up;
	}
}

int main(int argc, char **argv)
{
	int rank, ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	// The wake of an elliptically loaded wing.
	for (int i = 0; i < BLOBS; i++) {
		x[i] = -cos(M_PI * (i + 0.5) / BLOBS);
		strength[i] = 0.5f * x[i] / BLOBS;
	}
	int share = BLOBS / ranks, first = rank * share;
	for (int step = 0; step < STEPS; step++) {
		induce(first, share);
		for (int i = first; i < first + share; i++) {
			x[i] += 0.01f * u[i];
			y[i] += 0.01f * v[i];
		}
		MPI_Allgather(MPI_IN_PLACE, 0, MPI_FLOAT, x, share, MPI_FLOAT, MPI_COMM_WORLD);
		MPI_Allgather(MPI_IN_PLACE, 0, MPI_FLOAT, y, share, MPI_FLOAT, MPI_COMM_WORLD);
	}
	if (rank == 0)
		printf("the tip is at %g, %g\n", x[0], y[0]);
	MPI_Finalize();
	return 0;
}
