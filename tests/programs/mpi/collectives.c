// Every collective. Arguments that MPI ignores on a rank are null or wild there.
#include "every_call.h"

// The analyzer does not know most nonblocking collectives.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

#define INT MPI_INT
#define NO_TYPE MPI_DATATYPE_NULL

static int out[64], in[64];
static const void *volatile wild = (const void *)8;
static const count_type counts[] = {1, 2, 3};
static const start_type starts[] = {0, 8, 16}, byte_starts[] = {0, 32, 64};

static void reductions(void)
{
	MPI_Datatype huge;
	BOTH(0, MPI_Barrier, MPI_Ibarrier, WORLD);
	BOTH(20, MPI_Bcast, MPI_Ibcast, in, 5, INT, 1, WORLD);
	BOTH(24, MPI_Reduce, MPI_Ireduce, out, in, 6, INT, MPI_SUM, 0, WORLD);
	BOTH(28, MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, in, 7, INT, MPI_SUM, WORLD);
	BOTH(8, MPI_Scan, MPI_Iscan, out, in, 2, INT, MPI_SUM, WORLD);
	BOTH(12, MPI_Exscan, MPI_Iexscan, out, in, 3, INT, MPI_SUM, WORLD);
	BOTH(24, MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, counts, INT, MPI_SUM, WORLD);
	BOTH(48, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out, in, 4, INT, MPI_SUM,
	     WORLD);

	// Alone in its communicator, a broadcast touches no memory.
	MPI_Type_contiguous(1 << 30, MPI_DOUBLE, &huge);
	MPI_Type_commit(&huge);
	MOVES(3LL << 33, MPI_Bcast(in, 3, huge, 0, MPI_COMM_SELF));
	MPI_Type_free(&huge);
#ifdef LARGE
	MOVES(5LL << 32, MPI_Bcast(in, 5LL << 32, MPI_BYTE, 0, MPI_COMM_SELF));
#endif
}

static void at_the_root(void)
{
	void *here = MPI_IN_PLACE;
	BOTH(8, MPI_Gather, MPI_Igather, here, 9, NO_TYPE, in, 2, INT, 1, WORLD);
	BOTH(8, MPI_Gatherv, MPI_Igatherv, here, 9, NO_TYPE, in, counts, starts, INT, 1, WORLD);
	BOTH(36, MPI_Scatter, MPI_Iscatter, out, 3, INT, here, 9, NO_TYPE, 1, WORLD);
	BOTH(24, MPI_Scatterv, MPI_Iscatterv, out, counts, starts, INT, here, 9, NO_TYPE, 1, WORLD);
}

static void away_from_the_root(void)
{
	count_type own = counts[RANK];
	BOTH(8, MPI_Gather, MPI_Igather, out, 2, INT, NULL, 9, NO_TYPE, 1, WORLD);
	BOTH(4 * own, MPI_Gatherv, MPI_Igatherv, out, own, INT, NULL, wild, wild, NO_TYPE, 1,
	     WORLD);
	BOTH(12, MPI_Scatter, MPI_Iscatter, NULL, 9, NO_TYPE, in, 3, INT, 1, WORLD);
	BOTH(4 * own, MPI_Scatterv, MPI_Iscatterv, NULL, wild, wild, NO_TYPE, in, own, INT, 1,
	     WORLD);
}

static void all_to_all(void)
{
	void *here = MPI_IN_PLACE;
	count_type own = counts[RANK], owns[] = {own, own, own}, twos[] = {2, 2, 2};
	MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE};
	MPI_Datatype own_types[] = {types[RANK], types[RANK], types[RANK]};
	BOTH(8, MPI_Allgather, MPI_Iallgather, out, 2, INT, in, 2, INT, WORLD);
	BOTH(12, MPI_Allgather, MPI_Iallgather, here, 0, NO_TYPE, in, 3, INT, WORLD);
	BOTH(4 * own, MPI_Allgatherv, MPI_Iallgatherv, out, own, INT, in, counts, starts, INT,
	     WORLD);
	BOTH(4 * own, MPI_Allgatherv, MPI_Iallgatherv, here, 0, NO_TYPE, in, counts, starts, INT,
	     WORLD);
	BOTH(24, MPI_Alltoall, MPI_Ialltoall, out, 2, INT, in, 2, INT, WORLD);
	BOTH(36, MPI_Alltoall, MPI_Ialltoall, here, 0, NO_TYPE, in, 3, INT, WORLD);
	BOTH(24, MPI_Alltoallv, MPI_Ialltoallv, out, counts, starts, INT, in, owns, starts, INT,
	     WORLD);
	BOTH(24, MPI_Alltoallv, MPI_Ialltoallv, here, NULL, NULL, NO_TYPE, in, twos, starts, INT,
	     WORLD);
	BOTH(1 + 4 + 24, MPI_Alltoallw, MPI_Ialltoallw, out, counts, byte_starts, types, in, owns,
	     byte_starts, own_types, WORLD);
}

// Ranks 0 and 1 face rank 2. Rank 0 is the root, whose number equals that of rank 2 in its group.
static void between_groups(void)
{
	MPI_Comm half, both;
	int rank = RANK, alone = rank == 2, root = alone ? 0 : rank ? MPI_PROC_NULL : MPI_ROOT;
	int part = rank == 1 ? 0 : 8;
	COUNTS(MPI_Comm_split(WORLD, alone, 0, &half));
	COUNTS(MPI_Intercomm_create(half, 0, WORLD, alone ? 0 : 2, 5, &both));
	MOVES(part, MPI_Bcast(in, 2, INT, root, both));
	MOVES(part, MPI_Reduce(out, in, 2, INT, MPI_SUM, root, both));
	MOVES(part,
	      MPI_Gather(out, 2, alone ? INT : NO_TYPE, in, 2, alone ? NO_TYPE : INT, root, both));
	MOVES(part,
	      MPI_Scatter(out, 2, alone ? NO_TYPE : INT, in, 2, alone ? INT : NO_TYPE, root, both));
	MOVES(alone ? 16 : 8, MPI_Alltoall(out, 2, INT, in, 2, INT, both));
	COUNTS(MPI_Comm_free(&half));
	COUNTS(MPI_Intercomm_merge(both, alone, &half));
	COUNTS(MPI_Comm_free(&half));
	COUNTS(MPI_Comm_free(&both));
}

void collectives(void)
{
	reductions();
	if (RANK == 1)
		at_the_root();
	else
		away_from_the_root();
	all_to_all();
	between_groups();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
