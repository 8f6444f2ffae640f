// Two ranks that each work only while the other waits.
#include "clock.h"
#include "crowding.h"

#define TURN_S 0.021

// By the clock, so that the turns are equally long when one core is slower than the other.
static inline __attribute__((always_inline)) void work_for(double seconds)
{
	for (double end = now() + seconds; now() < end;)
		for (int i = 0; i < 100000; i++)
			__asm__ volatile("" ::"r"(i));
}

static __attribute__((noinline)) void iterate(void)
{
	work_for(TURN_S / 2);
}

static __attribute__((noinline)) void advance_air(void)
{
	iterate();
	iterate();
	__asm__ volatile("");
}

static __attribute__((noinline)) void advance_ice(void)
{
	work_for(TURN_S);
}

int main(int argc, char **argv)
{
	int rank, flux = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	struct crowding start = crowding_begin();
	for (int step = 0; step < 15; step++) {
		if (rank == 0) {
			advance_air();
			MPI_Send(&flux, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
			MPI_Recv(&flux, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		} else {
			MPI_Recv(&flux, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
			advance_ice();
			MPI_Send(&flux, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
		}
	}
	crowding_print(start, rank);
	MPI_Finalize();
	return 0;
}
