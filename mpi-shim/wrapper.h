// What every wrapper is made of.
#pragma once

#include "mpi-shim/library.h"
#include "mpi-shim/parameters.h"
#include "mpi-shim/shim.h"

#include <stddef.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// Takes Fortran's arguments, which are all addresses, and no more than six in the calls concerned.
typedef void fortran_call(const MPI_Fint *first, void *, void *, void *, void *, void *);

#pragma GCC visibility push(hidden)

// The sampler tells names apart by their address, so each exists once.
#define BY_HAND(name)                                                                              \
	extern const char name_##name[];                                                           \
	__typeof__(PMPI_##name) timed_MPI_##name, timed_PMPI_##name;
#define CALL(name, parameters, bytes) BY_HAND(name)
#define RECEIVE(name, parameters, bytes) BY_HAND(name)
#define FORTRAN(name, lower)                                                                       \
	fortran_call timed_mpi_##lower##_, timed_pmpi_##lower##_, timed_ompi_##lower##_f;
#include "mpi-shim/calls.def"

// A shim that was built with an older mpi.h still times the large-count forms of a newer library.
#if MPI_VERSION >= 4
#define CALL(name, parameters, bytes)                                                              \
	__typeof__(PMPI_##name##_c) timed_MPI_##name##_c, timed_PMPI_##name##_c;
#else
#define CALL(name, parameters, bytes)                                                              \
	int timed_MPI_##name##_c(PARAMETERS parameters),                                           \
		timed_PMPI_##name##_c(PARAMETERS parameters);
#endif
#define RECEIVE CALL
#include "mpi-shim/large_calls.def"

extern void *next_definitions[ENTRY_COUNT];

// Ends the thread's open call if an error handler has left it by longjmp or an exception.
void call_end_if_abandoned(void *const *frame);

#pragma GCC visibility pop

// Returns NULL if the call is not to be timed. Inlined, so as to see the wrapper's own frame.
ALWAYS_INLINE struct call_site *call_begin(const char *name)
{
	struct open_call *open = &sample_run_mpi_open_call;
	void *const *frame = __builtin_frame_address(0);
	if (__builtin_expect(open->site != NULL, 0)) {
		call_end_if_abandoned(frame);
		if (open->site)
			return NULL;
	}
	struct call_site *site =
		sample_run_call_enter(name, __builtin_return_address(0), __builtin_dwarf_cfa());
	*open = (struct open_call){site, frame, __builtin_return_address(0)};
	return site;
}

ALWAYS_INLINE void call_end(struct call_site *site, uint64_t bytes)
{
	// A user-level thread that yielded inside its call was taken to have abandoned it.
	if (!site || site != sample_run_mpi_open_call.site)
		return;
	sample_run_mpi_open_call.site = NULL;
	sample_run_call_leave(site, bytes);
}

// Defines the MPI_ and the PMPI_ wrapper of a call, from the function body that follows. There,
// `next` is the next definition of the symbol that the program called.
#define WRAPPER(name, parameters)                                                                  \
	ALWAYS_INLINE int body_##name(__typeof__(timed_MPI_##name) *next, PARAMETERS parameters);  \
	int timed_MPI_##name(PARAMETERS parameters)                                                \
	{                                                                                          \
		return body_##name(next_definitions[ENTRY_MPI_##name], ARGUMENTS parameters);      \
	}                                                                                          \
	int timed_PMPI_##name(PARAMETERS parameters)                                               \
	{                                                                                          \
		return body_##name(next_definitions[ENTRY_PMPI_##name], ARGUMENTS parameters);     \
	}                                                                                          \
	ALWAYS_INLINE int body_##name(__typeof__(timed_MPI_##name) *next, PARAMETERS parameters)
