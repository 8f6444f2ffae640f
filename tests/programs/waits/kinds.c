// For two ranks. In each routine below, rank 1 is late in another way. Prints, for each, how long
// rank 0 waited there by its own clock. Build it with -O0, so that every call stays in its routine,
// and with -DMPI_4 if the MPI has sessions and partitioned messages.
#include "clock.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#if defined(OPEN_MPI) && !defined(MPI_4)
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#define MPI_Barrier_init MPIX_Barrier_init
#define MPI_Neighbor_alltoall_init MPIX_Neighbor_alltoall_init
#endif

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of these calls

enum {
	STEPS = 3,
	LARGE = 1 << 18,
	MANY = 300
};
static const double LATE_S = 0.02;

static MPI_Comm both, line;
static MPI_Group other;
static MPI_Win shared, created;
static int rank, in[LARGE], out[LARGE];
static double start, arrival, end;

// A routine of its own, so that its waiting is no other's.
static void meet(void)
{
	MPI_Barrier(both);
}

// Before the call for which rank 0 waits.
static void arrive(void)
{
	if (rank)
		be_late(LATE_S);
	start = arrival = now();
}

static void large_nonblocking_collective(void)
{
	MPI_Request request;
	MPI_Iallreduce(out, in, LARGE, MPI_INT, MPI_SUM, both, &request);
	arrive();
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// The large message moves when rank 1 next calls MPI, long before it waits for that message.
static void receiver_in_another_call(void)
{
	MPI_Request request;
	if (rank)
		MPI_Irecv(in, LARGE, MPI_INT, 0, 0, both, &request);
	meet();
	arrive();
	if (rank) {
		MPI_Recv(out, 1, MPI_INT, 0, 1, both, MPI_STATUS_IGNORE);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	} else {
		MPI_Ssend(out, LARGE, MPI_INT, 1, 0, both);
		MPI_Send(out, 1, MPI_INT, 1, 1, both);
	}
}

static void receiver_that_has_probed(void)
{
	MPI_Message message;
	if (rank)
		MPI_Mprobe(0, 0, both, &message, MPI_STATUS_IGNORE);
	arrive();
	if (rank)
		MPI_Mrecv(in, LARGE, MPI_INT, &message, MPI_STATUS_IGNORE);
	else
		MPI_Send(out, LARGE, MPI_INT, 1, 0, both);
}

static void many_requests(void)
{
	MPI_Request requests[MANY];
	for (int i = 0; i < MANY; i++) {
		if (i == MANY - 1 && rank)
			arrive();
		if (rank)
			MPI_Send(out, 1, MPI_INT, 0, i, both);
		else
			MPI_Irecv(in + i, 1, MPI_INT, 1, i, both, &requests[i]);
	}
	if (rank)
		return;
	arrive();
	MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
}

static MPI_Request collectives[2], with_neighbors;

static void persistent_collective(void)
{
	arrive();
	MPI_Start(&collectives[rank]); // they may start in any order
	MPI_Start(&collectives[!rank]);
	MPI_Waitall(2, collectives, MPI_STATUSES_IGNORE);
}

static void neighbors(void)
{
	arrive();
	MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line);
}

static void nonblocking_neighbors(void)
{
	MPI_Request request;
	arrive();
	MPI_Ineighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// Rank 1 is on time for another collective, which rank 0 starts after the persistent one.
static void persistent_neighbors(void)
{
	MPI_Request request;
	if (rank)
		MPI_Ineighbor_alltoall(out, 1, MPI_INT, in + 2, 1, MPI_INT, line, &request);
	arrive();
	MPI_Start(&with_neighbors);
	MPI_Wait(&with_neighbors, MPI_STATUS_IGNORE);
	if (!rank)
		MPI_Ineighbor_alltoall(out, 1, MPI_INT, in + 2, 1, MPI_INT, line, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void late_post(void)
{
	arrive();
	if (rank) {
		MPI_Win_post(other, 0, shared);
		MPI_Win_wait(shared);
	} else {
		MPI_Win_start(other, 0, shared);
		MPI_Win_complete(shared);
	}
}

static void late_complete(void)
{
	if (rank)
		MPI_Win_start(other, 0, shared);
	else
		MPI_Win_post(other, 0, shared);
	arrive();
	if (rank)
		MPI_Win_complete(shared);
	else
		MPI_Win_wait(shared);
}

static void held_lock(void)
{
	if (rank)
		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, shared);
	meet();
	arrive();
	if (!rank)
		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, shared);
	MPI_Win_unlock(1, shared);
}

// Whether rank 0 waits at all depends on the MPI, and its clock tells.
static void busy_target(void)
{
	arrive();
	if (rank)
		return;
	MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, created);
	MPI_Put(out, 1, MPI_INT, 1, 0, 1, MPI_INT, created);
	MPI_Win_unlock(1, created);
}

#ifdef MPI_4
static MPI_Request partitioned;

static void partitions(void)
{
	MPI_Start(&partitioned);
	if (rank)
		MPI_Pready(0, partitioned);
	arrive();
	if (rank)
		MPI_Pready(1, partitioned);
	MPI_Wait(&partitioned, MPI_STATUS_IGNORE);
}

static void nonblocking_exchange(void)
{
	MPI_Request request;
	arrive();
	if (rank) {
		MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, both, MPI_STATUS_IGNORE);
	} else {
		MPI_Isendrecv(out, 1, MPI_INT, 1, 0, in, 1, MPI_INT, 1, 0, both, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
}
#endif

// With the tag and the communicator of those above, which must not have shifted the count.
static void plain_message(void)
{
	arrive();
	if (rank)
		MPI_Send(out, 1, MPI_INT, 0, 0, both);
	else
		MPI_Recv(in, 1, MPI_INT, 1, 0, both, MPI_STATUS_IGNORE);
}

// A wait for rank 1 to call MPI shows only if it ends soon after that.
static void measure(const char *name, void (*routine)(void), bool is_for_progress)
{
	double waited = 0, surely = 0;
	for (int step = 0; step < STEPS; step++) {
		meet();
		routine();
		end = now();
		meet();
		MPI_Bcast(&arrival, 1, MPI_DOUBLE, 1, both);
		double wait = arrival > start && arrival <= end ? arrival - start : 0;
		waited += wait;
		if (!is_for_progress || end - arrival < wait / 8)
			surely += wait;
	}
	if (!rank)
		printf("%s %f at least %f\n", name, waited, surely);
}
#define MEASURE(routine) measure(#routine, routine, false)
#define MEASURE_PROGRESS(routine) measure(#routine, routine, true)

static void measure_all(void)
{
	MPI_Group all;
	int *memory;
	MPI_Comm_rank(both, &rank);
	MPI_Comm_group(both, &all);
	MPI_Group_excl(all, 1, &rank, &other);
	MPI_Cart_create(both, 1, (int[]){2}, (int[]){0}, 0, &line);
	MPI_Win_allocate_shared(64, 4, MPI_INFO_NULL, both, &memory, &shared);
	MPI_Win_create(in, 64, 4, MPI_INFO_NULL, both, &created);
	MPI_Allreduce_init(out, in, 1, MPI_INT, MPI_SUM, both, MPI_INFO_NULL, &collectives[0]);
	MPI_Barrier_init(both, MPI_INFO_NULL, &collectives[1]);
	MPI_Neighbor_alltoall_init(out, 1, MPI_INT, in, 1, MPI_INT, line, MPI_INFO_NULL,
				   &with_neighbors);
	MEASURE(large_nonblocking_collective);
	MEASURE_PROGRESS(receiver_in_another_call);
	MEASURE_PROGRESS(receiver_that_has_probed);
	MEASURE(many_requests);
	MEASURE(persistent_collective);
	MEASURE(neighbors);
	MEASURE(nonblocking_neighbors);
	MEASURE(persistent_neighbors);
	MEASURE(late_post);
	MEASURE(late_complete);
	MEASURE(held_lock);
	MEASURE_PROGRESS(busy_target);
#ifdef MPI_4
	if (rank)
		MPI_Psend_init(out, 2, 1, MPI_INT, 0, 0, both, MPI_INFO_NULL, &partitioned);
	else
		MPI_Precv_init(in, 2, 1, MPI_INT, 1, 0, both, MPI_INFO_NULL, &partitioned);
	MEASURE(partitions);
	MEASURE(nonblocking_exchange);
	MPI_Request_free(&partitioned);
#endif
	MEASURE(plain_message);
	MPI_Request_free(&collectives[0]);
	MPI_Request_free(&collectives[1]);
	MPI_Request_free(&with_neighbors);
	MPI_Win_free(&shared);
	MPI_Win_free(&created);
	MPI_Comm_free(&line);
	MPI_Group_free(&other);
	MPI_Group_free(&all);
}

int main(int argc, char **argv)
{
#ifdef MPI_4
	// Two, so that the communicator is not of the first. There is no MPI_COMM_WORLD then.
	if (argc > 1 && !strcmp(argv[1], "sessions")) {
		MPI_Session first, second;
		MPI_Group all;
		MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
		MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
		MPI_Group_from_session_pset(second, "mpi://WORLD", &all);
		MPI_Comm_create_from_group(all, "both", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &both);
		MPI_Comm_rank(both, &rank);
		MEASURE(large_nonblocking_collective);
		MEASURE(plain_message);
		MPI_Comm_free(&both);
		MPI_Group_free(&all);
		return MPI_Session_finalize(&second) || MPI_Session_finalize(&first);
	}
#endif
	MPI_Init(&argc, &argv);
	both = MPI_COMM_WORLD;
	measure_all();
	return MPI_Finalize();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
