// Messages around the ring. Receives have more room than they need, so that only the status can
// give their bytes.
#include "every_call.h"

#define ROOM 64
#define MANY 2000

// The analyzer knows only MPI_Wait and MPI_Waitall as ways to complete a request.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

static int out[ROOM] = {7}, in[4][ROOM];

static void blocking(void)
{
	static char attached[4096];
	MPI_Request r[4];
	MPI_Status status;
	void *detached;
	count_type size;
	int count;
	MPI_Buffer_attach(attached, sizeof(attached));
	for (int i = 0; i < 4; i++)
		MOVES(4 * (i + 1), MPI_Irecv(in[i], ROOM, MPI_INT, PREVIOUS, i, WORLD, &r[i]));
	COUNTS(MPI_Barrier(WORLD));
	MOVES(4, MPI_Send(out, 1, MPI_INT, NEXT, 0, WORLD));
	MOVES(8, MPI_Bsend(out, 2, MPI_INT, NEXT, 1, WORLD));
	MOVES(12, MPI_Ssend(out, 3, MPI_INT, NEXT, 2, WORLD));
	MOVES(16, MPI_Rsend(out, 4, MPI_INT, NEXT, 3, WORLD));
	COUNTS(MPI_Waitall(4, r, MPI_STATUSES_IGNORE));

	MOVES(20, MPI_Ibsend(out, 5, MPI_INT, NEXT, 0, WORLD, &r[0]));
	MOVES(24, MPI_Issend(out, 6, MPI_INT, NEXT, 1, WORLD, &r[1]));
	MOVES(20, MPI_Recv(in, ROOM, MPI_INT, PREVIOUS, 0, WORLD, MPI_STATUS_IGNORE));
	MOVES(24, MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &status));
	MPI_Get_count(&status, MPI_INT, &count);
	CHECK(count == 6 && status.MPI_SOURCE == PREVIOUS && in[0][0] == 7);
	COUNTS(MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Buffer_detach(&detached, &size));

	MOVES(8,
	      MPI_Sendrecv(out, 2, MPI_INT, NEXT, 0, in, 9, MPI_INT, PREVIOUS, 0, WORLD, &status));
	MOVES(12, MPI_Sendrecv_replace(in, 3, MPI_INT, NEXT, 0, PREVIOUS, 0, WORLD, &status));
}

static void nobody(void)
{
	MPI_Request r[2];
	MOVES(0, MPI_Send(out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD));
	MOVES(0, MPI_Recv(in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE));
	MOVES(0, MPI_Irecv(in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[0]));
	MOVES(0, MPI_Isend(out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[1]));
	COUNTS(MPI_Waitall(2, r, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE));
	MOVES(0, MPI_Irecv(in, 5, MPI_INT, PREVIOUS, 99, WORLD, &r[0]));
	COUNTS(MPI_Cancel(&r[0]));
	COUNTS(MPI_Wait(&r[0], MPI_STATUS_IGNORE));
}

static void probes(void)
{
	MPI_Request r[3];
	MPI_Message message;
	MPI_Status status;
	int flag;
	MOVES(12, MPI_Isend(out, 3, MPI_INT, NEXT, 0, WORLD, &r[0]));
	MOVES(20, MPI_Isend(out, 5, MPI_INT, NEXT, 1, WORLD, &r[1]));
	COUNTS(MPI_Probe(PREVIOUS, 1, WORLD, &status));
	COUNTS(MPI_Iprobe(PREVIOUS, 1, WORLD, &flag, &status));
	COUNTS(MPI_Mprobe(PREVIOUS, 0, WORLD, &message, &status));
	MOVES(12, MPI_Mrecv(in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE));
	COUNTS(MPI_Improbe(PREVIOUS, 1, WORLD, &flag, &message, &status));
	CHECK(flag);
	MOVES(20, MPI_Imrecv(in, ROOM, MPI_INT, &message, &r[2]));
	COUNTS(MPI_Waitall(3, r, MPI_STATUSES_IGNORE));
}

// Completes a null request and two receives in one of eight ways. Returns whether it is done.
static int complete(int way, MPI_Request *r)
{
	int flag, index, indices[3], turn = r[1] == MPI_REQUEST_NULL ? 2 : 1;
	if (way == 0)
		COUNTS(MPI_Wait(&r[turn], MPI_STATUS_IGNORE));
	if (way == 1)
		COUNTS(MPI_Test(&r[turn], &flag, MPI_STATUS_IGNORE));
	if (way == 2)
		COUNTS(MPI_Waitany(3, r, &index, MPI_STATUS_IGNORE));
	if (way == 3)
		COUNTS(MPI_Testany(3, r, &index, &flag, MPI_STATUS_IGNORE));
	if (way == 4)
		COUNTS(MPI_Waitsome(3, r, &index, indices, MPI_STATUSES_IGNORE));
	if (way == 5)
		COUNTS(MPI_Testsome(3, r, &index, indices, MPI_STATUSES_IGNORE));
	if (way == 6)
		COUNTS(MPI_Testall(3, r, &flag, MPI_STATUSES_IGNORE));
	if (way == 7) {
		COUNTS(MPI_Request_get_status(r[turn], &flag, MPI_STATUS_IGNORE));
		if (flag)
			COUNTS(MPI_Wait(&r[turn], MPI_STATUS_IGNORE));
	}
	return r[1] == MPI_REQUEST_NULL && r[2] == MPI_REQUEST_NULL;
}

static void completions(void)
{
	for (int way = 0; way < 8; way++) {
		MPI_Request r[3] = {MPI_REQUEST_NULL}, sent;
		MOVES(4 * way, MPI_Irecv(in[0], ROOM, MPI_INT, PREVIOUS, 0, WORLD, &r[1]));
		MOVES(40, MPI_Irecv(in[1], ROOM, MPI_INT, PREVIOUS, 1, WORLD, &r[2]));
		COUNTS(MPI_Barrier(WORLD));
		MOVES(40, MPI_Irsend(out, 10, MPI_INT, NEXT, 1, WORLD, &sent));
		COUNTS(MPI_Request_free(&sent));
		MOVES(4 * way, MPI_Send(out, way, MPI_INT, NEXT, 0, WORLD));
		while (!complete(way, r))
			usleep(100);
	}
}

static void persistent(void)
{
	static char attached[4096];
	MPI_Request r[8];
	void *detached;
	count_type size;
	MPI_Buffer_attach(attached, sizeof(attached));
	for (int i = 0; i < 4; i++)
		COUNTS(MPI_Recv_init(in[i], ROOM, MPI_INT, PREVIOUS, i, WORLD, &r[i]));
	COUNTS(MPI_Send_init(out, 1, MPI_INT, NEXT, 0, WORLD, &r[4]));
	COUNTS(MPI_Bsend_init(out, 2, MPI_INT, NEXT, 1, WORLD, &r[5]));
	COUNTS(MPI_Ssend_init(out, 3, MPI_INT, NEXT, 2, WORLD, &r[6]));
	COUNTS(MPI_Rsend_init(out, 4, MPI_INT, NEXT, 3, WORLD, &r[7]));
	for (int round = 0; round < 3; round++) {
		MOVES(4, MPI_Start(&r[0]));
		MOVES(36, MPI_Startall(3, &r[1]));
		COUNTS(MPI_Barrier(WORLD));
		MOVES(24, MPI_Startall(3, &r[4]));
		MOVES(16, MPI_Start(&r[7]));
		COUNTS(MPI_Waitall(8, r, MPI_STATUSES_IGNORE));
		COUNTS(MPI_Waitall(8, r, MPI_STATUSES_IGNORE)); // inactive now
	}
	for (int i = 0; i < 8; i++)
		COUNTS(MPI_Request_free(&r[i]));
	COUNTS(MPI_Buffer_detach(&detached, &size));
}

// Makes the table of requests grow, and then empty in another order than it filled.
static void many_at_once(void)
{
	static MPI_Request r[MANY];
	static int slots[MANY][2];
	MPI_Datatype pair;
	MPI_Type_contiguous(2, MPI_INT, &pair);
	MPI_Type_commit(&pair);
	for (int i = 0; i < MANY; i += 2) {
		MOVES(8, MPI_Irecv(slots[i], 1, pair, 0, 0, MPI_COMM_SELF, &r[i]));
		MOVES(4, MPI_Irecv(slots[i + 1], 1, pair, 0, 0, MPI_COMM_SELF, &r[i + 1]));
	}
	MPI_Type_free(&pair);
	for (int i = 0; i < MANY; i++)
		MOVES(8 - i % 2 * 4, MPI_Send(out, 2 - i % 2, MPI_INT, 0, 0, MPI_COMM_SELF));
	for (int i = MANY - 1; i >= 0; i -= 3)
		COUNTS(MPI_Wait(&r[i], MPI_STATUS_IGNORE));
	COUNTS(MPI_Waitall(MANY, r, MPI_STATUSES_IGNORE));
}

void point_to_point(void)
{
	blocking();
	nobody();
	probes();
	completions();
	persistent();
	many_at_once();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
