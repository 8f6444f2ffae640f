// Rank 0 has 15 blocks and rank 1 has 9, and each block's work is in three kernels. One routine
// makes the four calls that wait for that, and 200 short ones on another path.
#include "../profile/spin.h"
#include "../waits/crowding.h"

SPINNER(first)
SPINNER(second)
SPINNER(third)

__attribute__((noinline)) void element(void)
{
	first(0.008);
	second(0.007);
	third(0.005);
}

__attribute__((noinline)) void exchange(void)
{
	MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	struct crowding start = crowding_begin();
	for (int step = 0; step < 4; step++) {
		for (int block = 0; block < (rank ? 9 : 15); block++)
			element();
		exchange();
		for (int k = 0; k < 50; k++)
			exchange();
	}
	crowding_print(start, rank);
	MPI_Finalize();
	return 0;
}
