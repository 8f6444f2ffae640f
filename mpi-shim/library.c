#include "mpi-shim/library.h"

#include <stddef.h>

struct library mpi;

// Open MPI's predefined handles are the addresses of its variables.
#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)need(find, #global, &missing))
#endif

static void *need(void *(*find)(const char *symbol), const char *symbol, const char **missing)
{
	void *address = find(symbol);
	if (!address)
		*missing = symbol;
	return address;
}

const char *library_attach(void *(*find)(const char *symbol))
{
	const char *missing = NULL;
#define FIND(name) mpi.name = need(find, "PMPI_" #name, &missing);
	LIBRARY_FUNCTIONS(FIND)
	mpi.world = MPI_COMM_WORLD;
	mpi.no_comm = MPI_COMM_NULL;
	mpi.no_type = MPI_DATATYPE_NULL;
	return missing;
}
