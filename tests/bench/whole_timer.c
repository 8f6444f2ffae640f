// Preloaded, prints the ns from the end of MPI_Init to the start of MPI_Finalize.
#include "batches.h"

#include <mpi.h>

static double start;

int MPI_Init(int *argc, char ***argv)
{
	int rc = PMPI_Init(argc, argv);
	start = now_ns();
	return rc;
}

int MPI_Finalize(void)
{
	printf("took %.0f ns\n", now_ns() - start);
	return PMPI_Finalize();
}
