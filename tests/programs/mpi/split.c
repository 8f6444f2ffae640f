// The start of an MPI library that uses Open MPI's predefined handles and does not define them.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <mpi.h>

int PMPI_Init(int *argc, char ***argv)
{
	__typeof__(PMPI_Init) *next = dlsym(RTLD_NEXT, "PMPI_Init");
	int rank, rc = next(argc, argv);
	return rc ? rc : MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

int MPI_Init(int *argc, char ***argv) __attribute__((alias("PMPI_Init")));
