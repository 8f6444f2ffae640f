// The calls that start and end MPI, which the sampler is told about.
#include "mpi-shim/requests.h"
#include "mpi-shim/wrapper.h"

#include <errno.h>
#include <string.h>

static const struct group *world; // for MPI_Finalize, after which nothing can be asked

// False in the inner of our two wrappers, which another tool between them calls.
static bool is_outermost(void)
{
	return !sample_run_mpi_open_call.site;
}

static void announce_start(void)
{
	static char version[MPI_MAX_LIBRARY_VERSION_STRING];
	int app_errno = errno, rank = 0, size = 1, length, threads = MPI_THREAD_MULTIPLE;
	mpi.Query_thread(&threads);
	if (threads != MPI_THREAD_MULTIPLE) {
		requests_are_serial = true;
		sample_run_calls_are_serialized();
	}
	mpi.Comm_rank(mpi.world, &rank);
	mpi.Comm_size(mpi.world, &size);
	mpi.Get_library_version(version, &length);
	version[strcspn(version, "\n")] = '\0';
	for (char *tab = strchr(version, '\t'); tab; tab = strchr(tab, '\t'))
		*tab = ' ';
	world = group_of_comm(mpi.world);
	sample_run_mpi_started(rank, size, version);
	errno = app_errno;
}

static int end_init(struct call_site *site, int rc)
{
	call_end(site, 0);
	if (rc == MPI_SUCCESS && is_outermost())
		announce_start();
	return rc;
}

WRAPPER(Init, (argc, argv_out))
{
	struct call_site *site = call_begin(name_Init);
	return end_init(site, next(argc, argv_out));
}

WRAPPER(Init_thread, (argc, argv_out, required, provided))
{
	struct call_site *site = call_begin(name_Init_thread);
	return end_init(site, next(argc, argv_out, required, provided));
}

ALWAYS_INLINE int finalize(__typeof__(PMPI_Finalize) *next)
{
	struct call_site *site = call_begin(name_Finalize);
	int rc = next();
	if (site && rc == MPI_SUCCESS)
		met(world, RAW_MEETS, 0);
	call_end(site, 0);
	if (rc == MPI_SUCCESS && is_outermost())
		sample_run_mpi_finished();
	return rc;
}

int timed_MPI_Finalize(void)
{
	return finalize(next_definitions[ENTRY_MPI_Finalize]);
}

int timed_PMPI_Finalize(void)
{
	return finalize(next_definitions[ENTRY_PMPI_Finalize]);
}

// The call does not return, so it is counted first. It may well be nested, in an error handler.
WRAPPER(Abort, (comm, code))
{
	static bool aborting;
	if (__atomic_exchange_n(&aborting, true, __ATOMIC_RELAXED))
		return next(comm, code);
	call_end(call_begin(name_Abort), 0);
	sample_run_mpi_aborting(code);
	int rc = next(comm, code);
	__atomic_store_n(&aborting, false, __ATOMIC_RELAXED);
	return rc;
}
