// Another profiler. It reaches MPI by the PMPI name and by RTLD_NEXT.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int starts, reductions, barriers;

int MPI_Init(int *argc, char ***argv)
{
	int code = PMPI_Init(argc, argv);
	starts++;
	return code;
}

int MPI_Allreduce(const void *data, void *result, int count, MPI_Datatype type, MPI_Op op,
		  MPI_Comm comm)
{
	int code = PMPI_Allreduce(data, result, count, type, op, comm);
	reductions++;
	return code;
}

int MPI_Barrier(MPI_Comm comm)
{
	int (*next)(MPI_Comm) = dlsym(RTLD_NEXT, "MPI_Barrier");
	int code = next(comm);
	barriers++;
	return code;
}

int MPI_Finalize(void)
{
	int code = PMPI_Finalize();
	printf("the tool saw %d start, %d reductions, %d barrier\n", starts, reductions, barriers);
	return code;
}
