#include "mpi-shim/library.h"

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

#ifdef OPEN_MPI
// Where the state lies depends on how Open MPI was built. The null request's is known: complete,
// from any source and with any tag.
static size_t find_status_offset(const char *null_request)
{
	enum {
		SMALLEST_PREDEFINED_REQUEST = 256
	};
	for (size_t offset = sizeof(void *);
	     null_request && offset + sizeof(struct request_state) <= SMALLEST_PREDEFINED_REQUEST;
	     offset += sizeof(void *)) {
		const struct request_state *state = (const void *)(null_request + offset);
		if (state->status.MPI_SOURCE == MPI_ANY_SOURCE &&
		    state->status.MPI_TAG == MPI_ANY_TAG &&
		    state->status.MPI_ERROR == MPI_SUCCESS && state->is_complete == 1)
			return offset;
	}
	return 0;
}
#endif

void library_started(void)
{
#ifdef OPEN_MPI
	mpi.status_offset = find_status_offset((const char *)mpi.no_request);
#endif
}

const char *library_attach(void *(*find)(const char *symbol))
{
	const char *missing = NULL;
#define FIND(name) mpi.name = need(find, "PMPI_" #name, &missing);
	LIBRARY_FUNCTIONS(FIND)
	STATUS_FUNCTIONS(FIND)
	mpi.Group_from_session_pset = find("PMPI_Group_from_session_pset");
	mpi.no_request = MPI_REQUEST_NULL;
	mpi.world = MPI_COMM_WORLD;
	mpi.no_comm = MPI_COMM_NULL;
	mpi.no_type = MPI_DATATYPE_NULL;
	return missing;
}
