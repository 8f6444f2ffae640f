// A coupled air and ice model, where the air runs its radiation before it sends the fluxes.
// property: late_sender
// routine: radiate
// build: mpicc -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicc -O3 -march=native -g -DCURED $SOURCE -o app
#include <mpi.h>
#include <stdio.h>

enum {
	COLUMNS = 256,
	LEVELS = 64,
	STEPS = 260,
	SUBSTEPS = 900
};
static double heat[LEVELS][COLUMNS], flux[COLUMNS], surface[COLUMNS];

static void radiate(void)
{
	for (int s = 0; s < SUBSTEPS; s++)
		for (int k = 0; k < LEVELS; k++)
			for (int i = 0; i < COLUMNS; i++) {
				double t2 = heat[k][i] * heat[k][i];
				heat[k][i] += 1e-4 * (1 + surface[i] - t2 * t2);
			}
}

static void grow_ice(void)
{
	for (int s = 0; s < SUBSTEPS; s++)
		for (int k = 0; k < LEVELS; k++)
			for (int i = 0; i < COLUMNS; i++) {
				double t = heat[k][i];
				heat[k][i] += 1e-4 * (flux[i] - t * t * t);
			}
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int step = 0; step < STEPS; step++) {
		if (rank == 0) {
			for (int i = 0; i < COLUMNS; i++)
				flux[i] = 0.5 * heat[0][i] + 1e-3 * i;
#ifndef CURED
			radiate();
#endif
			MPI_Send(flux, COLUMNS, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
#ifdef CURED
			radiate();
#endif
			MPI_Recv(surface, COLUMNS, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
		} else {
			MPI_Recv(flux, COLUMNS, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
			grow_ice();
			MPI_Send(heat[0], COLUMNS, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
		}
	}
	printf("rank %d: %.6f\n", rank, heat[0][COLUMNS / 2]);
	MPI_Finalize();
	return 0;
}
