// Fortran calls are timed where their binding calls C, with the handles already converted. But
// Open MPI's bindings answer a few by themselves: a wait or test of no requests, and
// MPI_Request_get_status with MPI_STATUS_IGNORE. Those are timed here, at the Fortran entry.
#include "mpi-shim/wrapper.h"

#define FORTRAN_WRAPPER(symbol, name)                                                              \
	void timed_##symbol(const MPI_Fint *first, void *b, void *c, void *d, void *e, void *f)    \
	{                                                                                          \
		fortran_call *next = next_definitions[ENTRY_##symbol];                             \
		if (reaches_c(name, first)) {                                                      \
			next(first, b, c, d, e, f);                                                \
			return;                                                                    \
		}                                                                                  \
		struct call_site *site = call_begin(name);                                         \
		next(first, b, c, d, e, f);                                                        \
		call_end(site, 0);                                                                 \
	}

// Where this is false and the binding does call C, that call is nested and not counted again.
static bool reaches_c(const char *name, const MPI_Fint *count)
{
	return name != name_Request_get_status && *count != 0;
}

#define FORTRAN(name, lower)                                                                       \
	FORTRAN_WRAPPER(mpi_##lower##_, name_##name)                                               \
	FORTRAN_WRAPPER(pmpi_##lower##_, name_##name)                                              \
	FORTRAN_WRAPPER(ompi_##lower##_f, name_##name)
#define CALL(name, kind, parameters, bytes)
#define BY_HAND(name, kind)
#define ONLY_COMPLETIONS
#include "format/calls.def"
