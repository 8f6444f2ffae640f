// The MPI that the program loaded. A shim links none, so that it can never bring in a second one:
// it reaches functions and predefined handles through `mpi` alone.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

// All are local, and cannot fail on arguments that a call has just accepted.
#define LIBRARY_FUNCTIONS(each)                                                                    \
	each(Cart_shift) each(Cartdim_get) each(Comm_rank) each(Comm_remote_size) each(Comm_size)  \
		each(Comm_test_inter) each(Dist_graph_neighbors_count) each(Get_library_version)   \
			each(Graph_neighbors_count) each(Query_thread) each(Topo_test)             \
				each(Type_size_x) each(Comm_group) each(Comm_remote_group)         \
					each(Group_free) each(Group_translate_ranks)

struct library {
#define DECLARE(name) __typeof__(PMPI_##name) *name;
	LIBRARY_FUNCTIONS(DECLARE)
#undef DECLARE
	MPI_Comm world, no_comm;
	MPI_Datatype no_type;
};
extern struct library mpi __attribute__((visibility("hidden")));

// Fills in `mpi`. Returns the name of a symbol that is missing, or NULL.
const char *library_attach(void *(*find)(const char *symbol));

// A status is read directly: its layout is part of the ABI, and MPI_Get_count would need the
// datatype, which the program may have freed by the time that a receive completes.
#if defined(OPEN_MPI)

static inline bool status_is_cancelled(const MPI_Status *status)
{
	return status->_cancelled;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
	return status->_cancelled ? 0 : status->_ucount;
}

static inline bool error_is_in_statuses(int code)
{
	return code == MPI_ERR_IN_STATUS;
}

#elif defined(MPICH)

static inline bool status_is_cancelled(const MPI_Status *status)
{
	return status->count_hi_and_cancelled & 1;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
	uint64_t high = (unsigned)status->count_hi_and_cancelled;
	return high & 1 ? 0 : high >> 1 << 32 | (unsigned)status->count_lo;
}

static inline bool error_is_in_statuses(int code)
{
	return (code & 0x7f) == MPI_ERR_IN_STATUS; // the class is in the low bits
}

#else
#error "this mpi.h is neither Open MPI's nor MPICH's"
#endif
