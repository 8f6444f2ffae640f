// MPI_Pcontrol(1, "name") and MPI_Pcontrol(-1, "name") begin and end a region, as with IPM.
#include "mpi-shim/wrapper.h"

#include <stdarg.h>

// Timed only so that a binding's own call of the C function, which drops the name, is nested.
ALWAYS_INLINE int control(__typeof__(PMPI_Pcontrol) *next, int level, va_list rest)
{
	// A tool behind us may take more arguments: pass on all that registers hold.
	const char *name = va_arg(rest, const char *);
	void *more[4];
	for (int i = 0; i < 4; i++)
		more[i] = va_arg(rest, void *);
	struct call_site *site = call_begin(name_Pcontrol);
	int rc = next(level, name, more[0], more[1], more[2], more[3]);
	call_end(site, 0);
	if (site)
		sample_run_pcontrol(level, name, UINT64_MAX);
	return rc;
}

#define C_ENTRY(symbol)                                                                            \
	int timed_##symbol(const int level, ...)                                                   \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, level);                                                             \
		int rc = control(next_definitions[ENTRY_##symbol], level, rest);                   \
		va_end(rest);                                                                      \
		return rc;                                                                         \
	}
C_ENTRY(MPI_Pcontrol)
C_ENTRY(PMPI_Pcontrol)

// The third argument is the name's length, which Fortran passes unseen.
#define FORTRAN_ENTRY(symbol)                                                                      \
	void timed_##symbol(const MPI_Fint *level, void *name, void *length, void *d, void *e,     \
			    void *f)                                                               \
	{                                                                                          \
		struct call_site *site = call_begin(name_Pcontrol);                                \
		((fortran_call *)next_definitions[ENTRY_##symbol])(level, name, length, d, e, f);  \
		call_end(site, 0);                                                                 \
		if (site && (uint32_t)(uintptr_t)length <= UINT16_MAX)                             \
			sample_run_pcontrol(*level, name, (uint32_t)(uintptr_t)length);            \
	}
FORTRAN_ENTRY(mpi_pcontrol_)
FORTRAN_ENTRY(pmpi_pcontrol_)
FORTRAN_ENTRY(ompi_pcontrol_f)
