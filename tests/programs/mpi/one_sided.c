// Windows, access to them, and each kind of synchronisation.
#include "every_call.h"

#define INT MPI_INT
#define NO_INFO MPI_INFO_NULL

static int out[16], in[4][16];

static void active(MPI_Win win)
{
	MPI_Group all;
	int done;
	COUNTS(MPI_Win_fence(0, win));
	MOVES(8, MPI_Put(out, 2, INT, NEXT, 0, 2, INT, win));
	MOVES(0, MPI_Put(out, 2, INT, MPI_PROC_NULL, 0, 2, INT, win));
	MOVES(12, MPI_Get(in[0], 3, INT, NEXT, 4, 3, INT, win));
	MOVES(16, MPI_Accumulate(out, 4, INT, NEXT, 8, 4, INT, MPI_SUM, win));
	COUNTS(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));

	MPI_Comm_group(WORLD, &all);
	for (int polling = 0; polling < 2; polling++) {
		COUNTS(MPI_Win_post(all, 0, win));
		COUNTS(MPI_Win_start(all, 0, win));
		COUNTS(MPI_Win_complete(win));
		if (!polling)
			COUNTS(MPI_Win_wait(win));
		for (done = !polling; !done; usleep(100))
			COUNTS(MPI_Win_test(win, &done));
	}
}

static void passive(MPI_Win win)
{
	MPI_Request r[4];
	int peer = NEXT;
	COUNTS(MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, win));
	MOVES(8, MPI_Get_accumulate(out, 2, INT, in[0], 2, INT, peer, 0, 2, INT, MPI_SUM, win));
	MOVES(12, MPI_Get_accumulate(NULL, 0, INT, in[1], 3, INT, peer, 4, 3, INT, MPI_NO_OP, win));
	MOVES(4, MPI_Fetch_and_op(out, in[2], INT, peer, 8, MPI_SUM, win));
	MOVES(4, MPI_Compare_and_swap(out, out + 1, in[3], INT, peer, 9, win));
	COUNTS(MPI_Win_flush_local(peer, win));
	COUNTS(MPI_Win_flush(peer, win));
	COUNTS(MPI_Win_unlock(peer, win));

	COUNTS(MPI_Win_lock_all(0, win));
	MOVES(4, MPI_Rput(out, 1, INT, peer, 0, 1, INT, win, &r[0]));
	MOVES(8, MPI_Rget(in[0], 2, INT, peer, 1, 2, INT, win, &r[1]));
	MOVES(12, MPI_Raccumulate(out, 3, INT, peer, 3, 3, INT, MPI_SUM, win, &r[2]));
	MOVES(16, MPI_Rget_accumulate(out, 4, INT, in[1], 4, INT, peer, 6, 4, INT, MPI_SUM, win,
				      &r[3]));
	// NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know one-sided requests
	COUNTS(MPI_Waitall(4, r, MPI_STATUSES_IGNORE));
	COUNTS(MPI_Win_flush_local_all(win));
	COUNTS(MPI_Win_flush_all(win));
	COUNTS(MPI_Win_sync(win));
	COUNTS(MPI_Win_unlock_all(win));
}

void one_sided(void)
{
	MPI_Win wins[4];
	MPI_Info info;
	int *memory;
	MPI_Info_create(&info);
	COUNTS(MPI_Win_allocate_shared(64, 4, NO_INFO, WORLD, &memory, &wins[0]));
	COUNTS(MPI_Win_set_info(wins[0], info));
	active(wins[0]);
	passive(wins[0]);
	COUNTS(MPI_Win_allocate(64, 4, NO_INFO, WORLD, &memory, &wins[1]));
	COUNTS(MPI_Win_create(in, sizeof(in), 4, NO_INFO, WORLD, &wins[2]));
	COUNTS(MPI_Win_create_dynamic(NO_INFO, WORLD, &wins[3]));
	COUNTS(MPI_Win_attach(wins[3], out, sizeof(out)));
	COUNTS(MPI_Win_detach(wins[3], out));
	for (int i = 0; i < 4; i++)
		COUNTS(MPI_Win_free(&wins[i]));
}
