// How much of its time the worst rank had no CPU, for skip_if_crowded. No rank may sleep meanwhile.
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <time.h>

struct crowding {
	double wall_s;
	clock_t cpu;
};

static inline struct crowding crowding_begin(void)
{
	return (struct crowding){MPI_Wtime(), clock()};
}

static inline void crowding_print(struct crowding start, int rank)
{
	double cpu_s = (double)(clock() - start.cpu) / CLOCKS_PER_SEC;
	double ran = cpu_s / (MPI_Wtime() - start.wall_s), least;
	MPI_Reduce(&ran, &least, 1, MPI_DOUBLE, MPI_MIN, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("crowded %f\n", 100 * (1 - least));
}
