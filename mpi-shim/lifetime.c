// The calls that start and end MPI, which the sampler is told about.
#include "mpi-shim/partners.h"
#include "mpi-shim/requests.h"
#include "mpi-shim/world.h"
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
	int rank = 0, size = 1, length;
	library_started();
	sample_run_partners_come_from(partners_list);
	world_place(&rank, &size);
	mpi.Get_library_version(version, &length);
	version[strcspn(version, "\n")] = '\0';
	for (char *tab = strchr(version, '\t'); tab; tab = strchr(tab, '\t'))
		*tab = ' ';
	sample_run_mpi_started(rank, size, version);
}

// `session` is NULL for MPI_Init.
static int end_init(struct call_site *site, int rc, const session_t *session)
{
	bool has_started = (site ? call_outcome(rc) : rc) == MPI_SUCCESS;
	call_end(site, 0);
	if (!has_started || !is_outermost())
		return rc;
	int app_errno = errno, threads = MPI_THREAD_MULTIPLE; // as a session may have
	bool is_first = world_open(session);
	if (is_first && !session)
		mpi.Query_thread(&threads);
	requests_are_serial = threads != MPI_THREAD_MULTIPLE;
	sample_run_calls_may_overlap(!requests_are_serial);
	if (!session)
		world = group_of_comm(mpi.world);
	if (is_first)
		announce_start();
	errno = app_errno;
	return rc;
}

static int end_finalize(struct call_site *site, int rc)
{
	call_end(site, 0);
	if (rc == MPI_SUCCESS && is_outermost() && !world_is_open())
		sample_run_mpi_finished();
	return rc;
}

WRAPPER(Session_init, (info, errhandler, session_out))
{
	struct call_site *site = call_begin(name_Session_init);
	return end_init(site, next(info, errhandler, session_out), session_out);
}

WRAPPER(Session_finalize, (session_out))
{
	struct call_site *site = call_begin(name_Session_finalize);
	if (session_out)
		world_close(session_out);
	return end_finalize(site, next(session_out));
}

WRAPPER(Init, (argc, argv_out))
{
	struct call_site *site = call_begin(name_Init);
	return end_init(site, next(argc, argv_out), NULL);
}

WRAPPER(Init_thread, (argc, argv_out, required, provided))
{
	struct call_site *site = call_begin(name_Init_thread);
	return end_init(site, next(argc, argv_out, required, provided), NULL);
}

ALWAYS_INLINE int finalize(__typeof__(PMPI_Finalize) *next)
{
	struct call_site *site = call_begin(name_Finalize);
	if (site)
		await(envelope_to_all(world, RAW_N_TO_N, 0));
	int rc = next();
	if (rc == MPI_SUCCESS)
		world_close(NULL);
	if (site && rc == MPI_SUCCESS)
		make_comm_event(envelope_to_all(world, RAW_N_TO_N, 0));
	return end_finalize(site, rc);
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
