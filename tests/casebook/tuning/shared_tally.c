// Photon transport that holds the lock on the shared tally while it tracks a whole batch.
// property: one_sided_wait
// routine: run_batch
// build: mpicc -O3 -march=native -g $SOURCE -o app
// run: mpirun -np 2 ./app
// cured-build: mpicc -O3 -march=native -g -DCURED $SOURCE -o app
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
	LAYERS = 64,
	PHOTONS = 20000,
	BATCHES = 200,
	FLIGHTS = 100
};

static void track_photons(double *dose, uint64_t first)
{
	for (uint64_t p = first; p < first + PHOTONS; p++) {
		uint64_t state = p * 0x9e3779b97f4a7c15u;
		int depth = 0;
		for (int f = 0; f < FLIGHTS; f++) {
			state = state * 6364136223846793005u + 1;
			depth += (int)(state >> 61) - 3;
		}
		dose[depth & (LAYERS - 1)] += 1;
	}
}

static void run_batch(MPI_Win window, uint64_t first)
{
	double dose[LAYERS] = {0}, total[LAYERS];
#ifdef CURED
	track_photons(dose, first);
#endif
	MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
	MPI_Get(total, LAYERS, MPI_DOUBLE, 0, 0, LAYERS, MPI_DOUBLE, window);
	MPI_Win_flush(0, window);
#ifndef CURED
	track_photons(dose, first);
#endif
	for (int i = 0; i < LAYERS; i++)
		total[i] += dose[i];
	MPI_Put(total, LAYERS, MPI_DOUBLE, 0, 0, LAYERS, MPI_DOUBLE, window);
	MPI_Win_unlock(0, window);
}

int main(int argc, char **argv)
{
	int rank, ranks;
	double *tally;
	MPI_Win window;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	MPI_Win_allocate(LAYERS * sizeof *tally, sizeof *tally, MPI_INFO_NULL, MPI_COMM_WORLD,
			 &tally, &window);
	memset(tally, 0, LAYERS * sizeof *tally);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int batch = rank; batch < BATCHES * ranks; batch += ranks)
		run_batch(window, (uint64_t)batch * PHOTONS);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		printf("dose at mid depth %g\n", tally[LAYERS / 2]);
	MPI_Win_free(&window);
	MPI_Finalize();
	return 0;
}
