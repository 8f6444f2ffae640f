// The MPI that the program loaded. A shim links none, so that it can never bring in a second one:
// it reaches functions and predefined handles through `mpi` alone.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(MPI_ABI_VERSION) && !defined(OPEN_MPI) && !defined(MPICH)
#define STANDARD_ABI
typedef int MPI_Fint; // which that ABI leaves out, as it has no Fortran bindings
#endif

#if MPI_VERSION >= 4
typedef MPI_Session session_t;
#else // all kinds of handle have one size
typedef MPI_Comm session_t;
#endif

// All are local, and cannot fail on arguments that a call has just accepted.
// clang-format off
#define LIBRARY_FUNCTIONS(each)                                                                    \
	each(Cart_shift) each(Cartdim_get) each(Comm_group) each(Comm_rank) each(Comm_remote_group) \
	each(Comm_remote_size) each(Comm_size) each(Comm_test_inter) each(Dist_graph_neighbors)    \
	each(Dist_graph_neighbors_count) each(Get_library_version) each(Graph_neighbors)           \
	each(Graph_neighbors_count) each(Group_free) each(Group_rank) each(Group_size)             \
	each(Group_translate_ranks) each(Query_thread) each(Request_get_status) each(Topo_test)    \
	each(Type_size_x) each(Win_get_group)
#ifdef STANDARD_ABI
#define STATUS_FUNCTIONS(each) each(Error_class) each(Get_count_c) each(Test_cancelled)
#else
#define STATUS_FUNCTIONS(each)
#endif
// clang-format on

struct library {
#define DECLARE(name) __typeof__(PMPI_##name) *name;
	LIBRARY_FUNCTIONS(DECLARE)
	STATUS_FUNCTIONS(DECLARE)
#undef DECLARE
	int (*Group_from_session_pset)(session_t, const char *, MPI_Group *); // NULL before MPI 4
	MPI_Comm world, no_comm;
	MPI_Datatype no_type;
	MPI_Request no_request;
	size_t status_offset; // of a struct request_state in Open MPI's requests; 0 if not found
};
extern struct library mpi __attribute__((visibility("hidden")));

// Fills in `mpi`. Returns the name of a symbol that is missing, or NULL.
const char *library_attach(void *(*find)(const char *symbol));
// Fills in the rest, once MPI has started.
void library_started(void);

// A status is read directly: its layout is part of the ABI, and MPI_Get_count would need the
// datatype, which the program may have freed by the time that a receive completes.
#if defined(OPEN_MPI)

static inline bool status_is_cancelled(const MPI_Status *status)
{
	return status->_cancelled;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
	return status->_ucount;
}

static inline int error_class(int code)
{
	return code;
}

// Whether MPI takes it for a datatype at all.
static inline bool type_is_handle(MPI_Datatype type)
{
	return type;
}

enum {
	ISENDRECV_HAS_STATUS = true
};

// A part of each request object.
struct request_state {
	MPI_Status status;
	uintptr_t is_complete; // 1 if so
};

// The status of a request that has completed and is not yet freed, or NULL.
static inline const MPI_Status *request_peek(MPI_Request request)
{
	const struct request_state *state =
		(const void *)((const char *)request + mpi.status_offset);
	return request && mpi.status_offset && state->is_complete == 1 ? &state->status : NULL;
}

#elif defined(MPICH)

static inline bool status_is_cancelled(const MPI_Status *status)
{
	return status->count_hi_and_cancelled & 1;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
	uint64_t high = (unsigned)status->count_hi_and_cancelled;
	return high >> 1 << 32 | (unsigned)status->count_lo;
}

static inline int error_class(int code)
{
	return code & 0x7f;
}

// A handle's highest bits tell whether it is null, and the next its kind of object.
static inline bool type_is_handle(MPI_Datatype type)
{
	const unsigned kind = 0x3c000000;
	return (unsigned)type >> 30 && (type & kind) == (MPI_INT & kind);
}

enum {
	ISENDRECV_HAS_STATUS = false // MPICH 4.0 and 5.0 leave an earlier request's there
};

static inline const MPI_Status *request_peek(MPI_Request request __attribute__((unused)))
{
	return NULL;
}

#elif defined(STANDARD_ABI) // leaves a status and an error code to the library

static inline bool status_is_cancelled(const MPI_Status *status)
{
	int is_cancelled = false;
	mpi.Test_cancelled(status, &is_cancelled);
	return is_cancelled;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
	MPI_Count bytes = 0;
	mpi.Get_count_c(status, MPI_BYTE, &bytes);
	return bytes > 0 ? bytes : 0;
}

static inline int error_class(int code)
{
	int class = code;
	if (code != MPI_SUCCESS)
		mpi.Error_class(code, &class);
	return class;
}

static inline bool type_is_handle(MPI_Datatype type)
{
	return type;
}

enum {
	ISENDRECV_HAS_STATUS = false // the library may be MPICH's
};

static inline const MPI_Status *request_peek(MPI_Request request __attribute__((unused)))
{
	return NULL;
}

#else
#error "this mpi.h is neither Open MPI's nor MPICH's, nor that of the standard ABI"
#endif
