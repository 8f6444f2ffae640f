// Uses a large-count call if its MPI has one, and prints what it found.
#include "expect.h"

// NOLINTNEXTLINE(readability-redundant-declaration)
__attribute__((weak)) int MPI_Bcast_c(void *, MPI_Count, MPI_Datatype, int, MPI_Comm);

int main(int argc, char **argv)
{
	int value = 0;
	COUNTS(MPI_Init(&argc, &argv));
	printf("weak %d\n", MPI_Bcast_c != NULL);
	if (MPI_Bcast_c) {
#define MPI_Bcast MPI_Bcast_c
		MOVES(4, MPI_Bcast(&value, 1, MPI_INT, 0, WORLD));
#undef MPI_Bcast
	} else {
		MOVES(4, MPI_Bcast(&value, 1, MPI_INT, 0, WORLD));
	}
	COUNTS(MPI_Finalize());
	return 0;
}
