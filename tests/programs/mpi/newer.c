// The calls of MPI 4.0 and 4.1 that are no collectives, as far as the MPI has them, and a
// generalised request.
#include "every_call.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows none of these calls

static int query(void *state __attribute__((unused)), MPI_Status *status)
{
	return MPI_Status_set_cancelled(status, 0);
}

static int release(void *state __attribute__((unused)))
{
	return MPI_SUCCESS;
}

static int cancel(void *state __attribute__((unused)), int is_complete __attribute__((unused)))
{
	return MPI_SUCCESS;
}

static void generalised_request(void)
{
	MPI_Request request;
	COUNTS(MPI_Grequest_start(query, release, cancel, NULL, &request));
	MPI_Grequest_complete(request);
	COUNTS(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

#ifdef MPI_4
#define NO_INFO MPI_INFO_NULL
#define FATAL MPI_ERRORS_ARE_FATAL

static int in[8], out[8];

static void exchanges(void)
{
	MPI_Request r;
	MOVES(8, MPI_Isendrecv(out, 2, MPI_INT, NEXT, 0, in, 4, MPI_INT, PREVIOUS, 0, WORLD, &r));
	COUNTS(MPI_Wait(&r, MPI_STATUS_IGNORE));
	MOVES(12, MPI_Isendrecv_replace(in, 3, MPI_INT, NEXT, 0, PREVIOUS, 0, WORLD, &r));
	COUNTS(MPI_Wait(&r, MPI_STATUS_IGNORE));
}

static void partitions(void)
{
	MPI_Request r[2];
	COUNTS(MPI_Precv_init(in, 4, 2, MPI_INT, PREVIOUS, 0, WORLD, NO_INFO, &r[0]));
	COUNTS(MPI_Psend_init(out, 4, 2, MPI_INT, NEXT, 0, WORLD, NO_INFO, &r[1]));
	MOVES(64, MPI_Startall(2, r));
	COUNTS(MPI_Pready(0, r[1]));
	COUNTS(MPI_Pready_range(1, 2, r[1]));
	COUNTS(MPI_Pready_list(1, (int[]){3}, r[1]));
	int has_arrived;
	COUNTS(MPI_Parrived(r[0], 0, &has_arrived));
	COUNTS(MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
	for (int i = 0; i < 2; i++)
		COUNTS(MPI_Request_free(&r[i]));
}

static void from_groups(MPI_Session session)
{
	MPI_Group all, halves[2];
	MPI_Comm comms[3];
	MPI_Request request;
	int first = 0, is_first = RANK == 0;
	MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
	MPI_Group_excl(all, 1, &first, &halves[0]);
	MPI_Group_incl(all, 1, &first, &halves[1]);
	COUNTS(MPI_Comm_create_from_group(all, "all", NO_INFO, FATAL, &comms[0]));
	COUNTS(MPI_Intercomm_create_from_groups(halves[is_first], 0, halves[!is_first], 0, "halves",
						NO_INFO, FATAL, &comms[1]));
	COUNTS(MPI_Comm_idup_with_info(WORLD, NO_INFO, &comms[2], &request));
	COUNTS(MPI_Wait(&request, MPI_STATUS_IGNORE));
	for (int i = 0; i < 3; i++)
		COUNTS(MPI_Comm_free(&comms[i]));
	MPI_Group_free(&all);
	MPI_Group_free(&halves[0]);
	MPI_Group_free(&halves[1]);
}
#endif

#ifdef MPI_4_1
static void buffers(MPI_Session session)
{
	static char room[3][1024];
	void *detached;
	count_type size;
	MPI_Request r[3];
	MPI_Buffer_attach(room[0], sizeof room[0]);
	MPI_Comm_attach_buffer(WORLD, room[1], sizeof room[1]);
	MPI_Session_attach_buffer(session, room[2], sizeof room[2]);
	COUNTS(MPI_Buffer_flush());
	COUNTS(MPI_Comm_flush_buffer(WORLD));
	COUNTS(MPI_Session_flush_buffer(session));
	COUNTS(MPI_Buffer_iflush(&r[0]));
	COUNTS(MPI_Comm_iflush_buffer(WORLD, &r[1]));
	COUNTS(MPI_Session_iflush_buffer(session, &r[2]));
	COUNTS(MPI_Waitall(3, r, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Buffer_detach(&detached, &size));
	COUNTS(MPI_Comm_detach_buffer(WORLD, &detached, &size));
	COUNTS(MPI_Session_detach_buffer(session, &detached, &size));
}

static void statuses(void)
{
	MPI_Request r;
	int done = 0, index;
	MOVES(4, MPI_Irecv(in, 2, MPI_INT, PREVIOUS, 0, WORLD, &r));
	MOVES(4, MPI_Send(out, 1, MPI_INT, NEXT, 0, WORLD));
	for (; !done; usleep(100))
		COUNTS(MPI_Request_get_status_all(1, &r, &done, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Request_get_status_any(1, &r, &index, &done, MPI_STATUS_IGNORE));
	COUNTS(MPI_Request_get_status_some(1, &r, &done, &index, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Wait(&r, MPI_STATUS_IGNORE));
}
#endif

void newer(void)
{
	generalised_request();
#ifdef MPI_4
	MPI_Session session;
	COUNTS(MPI_Session_init(NO_INFO, FATAL, &session));
	exchanges();
	partitions();
	from_groups(session);
#ifdef MPI_4_1
	buffers(session);
	statuses();
#endif
	COUNTS(MPI_Session_finalize(&session));
#endif
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
