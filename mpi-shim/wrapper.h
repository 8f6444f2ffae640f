// What every wrapper is made of.
#pragma once

#include "mpi-shim/library.h"
#include "mpi-shim/parameters.h"
#include "mpi-shim/shim.h"
#include "sampler/repeated_polls.h"

#include <stddef.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// Takes Fortran's arguments, which are all addresses, and no more than six in the calls concerned.
typedef void fortran_call(const MPI_Fint *first, void *, void *, void *, void *, void *);
typedef int create_handler(void *function, void *, void *, void *);

#pragma GCC visibility push(hidden)

// The sampler tells names apart by their address, so each exists once. Where mpi.h has a call, the
// compiler checks our parameters against it. A shim that was built with an older mpi.h still times
// all the calls of a newer library.
#define DECLARE(prefix, name, parameters)                                                          \
	int timed_##prefix##name(PARAMETERS parameters),                                           \
		timed_P##prefix##name(PARAMETERS parameters);
#define BY_HAND(name, kind)                                                                        \
	extern const char name_##name[];                                                           \
	__typeof__(PMPI_##name) timed_MPI_##name, timed_PMPI_##name;
#define CALL(name, kind, parameters, bytes) BY_HAND(name, kind)
#define NEWER_BY_HAND(name, kind, parameters)                                                      \
	extern const char name_##name[];                                                           \
	DECLARE(MPI_, name, parameters)
#define NEWER(name, kind, parameters, bytes) NEWER_BY_HAND(name, kind, parameters)
#define EXTENSION(name, parameters, bytes) DECLARE(MPIX_, name, parameters)
#define FORTRAN(name, lower)                                                                       \
	fortran_call timed_mpi_##lower##_, timed_pmpi_##lower##_, timed_ompi_##lower##_f;
#define HANDLERS(object)                                                                           \
	create_handler timed_MPI_##object##_create_errhandler,                                     \
		timed_PMPI_##object##_create_errhandler,                                           \
		timed_MPIX_##object##_create_errhandler_x;
#include "format/calls.def"

#define NEWER(name, kind, parameters, bytes) DECLARE(MPI_, name##_c, parameters)
#if MPI_VERSION >= 4
#define CALL(name, kind, parameters, bytes)                                                        \
	__typeof__(PMPI_##name##_c) timed_MPI_##name##_c, timed_PMPI_##name##_c;
#else
#define CALL NEWER
#endif
#include "mpi-shim/large_calls.def"
#undef DECLARE

extern void *next_definitions[ENTRY_COUNT];

// Ends the thread's open call if an error handler has left it by longjmp or an exception.
void call_end_if_abandoned(void *const *frame);

#pragma GCC visibility pop

// Returns NULL if the call is not to be timed. Inlined, so as to see the wrapper's own frame.
ALWAYS_INLINE struct call_site *call_begin_with(__typeof__(sample_run_call_enter) *enter,
						const char *name)
{
	struct open_call *open = &sample_run_mpi_open_call;
	void *const *frame = __builtin_frame_address(0);
	if (__builtin_expect(open->site != NULL, 0)) {
		call_end_if_abandoned(frame);
		if (open->site)
			return NULL;
	}
	open->awaited = 0;
	open->frame = frame;
	open->return_address = __builtin_return_address(0);
	open->handled_error = MPI_SUCCESS;
	return open->site = enter(name, __builtin_return_address(0), __builtin_dwarf_cfa());
}
#define call_begin(name) call_begin_with(sample_run_call_enter, name)
#define poll_begin(name) call_begin_with(poll_enter, name)

// What a timed call came to, which after an error handler may not be what it returned.
ALWAYS_INLINE int call_outcome(int rc)
{
	return rc == MPI_SUCCESS ? sample_run_mpi_open_call.handled_error : rc;
}

ALWAYS_INLINE void call_end(struct call_site *site, uint64_t bytes)
{
	// A user-level thread that yielded inside its call was taken to have abandoned it.
	if (!site || site != sample_run_mpi_open_call.site)
		return;
	sample_run_mpi_open_call.site = NULL;
	sample_run_call_leave(site, bytes);
}

// In place of call_end, for a test or probe that has found nothing.
ALWAYS_INLINE void poll_end_failed(struct call_site *site)
{
	if (site != sample_run_mpi_open_call.site)
		return;
	sample_run_mpi_open_call.site = NULL;
	poll_leave_failed(site);
}

// Defines the MPI_ and the PMPI_ wrapper of a call, from the function body that follows. There,
// `next` is the next definition of the symbol that the program called.
#define WRAPPER(name, parameters) WRAPPER_OF(MPI_##name, parameters)
#define WRAPPER_OF(symbol, parameters)                                                             \
	ALWAYS_INLINE int body_##symbol(__typeof__(timed_##symbol) *next, PARAMETERS parameters);  \
	int timed_##symbol(PARAMETERS parameters)                                                  \
	{                                                                                          \
		return body_##symbol(next_definitions[ENTRY_##symbol], ARGUMENTS parameters);      \
	}                                                                                          \
	int timed_P##symbol(PARAMETERS parameters)                                                 \
	{                                                                                          \
		return body_##symbol(next_definitions[ENTRY_P##symbol], ARGUMENTS parameters);     \
	}                                                                                          \
	ALWAYS_INLINE int body_##symbol(__typeof__(timed_##symbol) *next, PARAMETERS parameters)
