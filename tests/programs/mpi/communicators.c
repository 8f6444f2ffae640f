// Communicators, topologies, and the collectives among neighbours.
#include "every_call.h"

// The analyzer does not know most nonblocking collectives.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

#define INT MPI_INT
#define NO_INFO MPI_INFO_NULL

static void copies(void)
{
	MPI_Comm made[6];
	MPI_Group all;
	MPI_Request request;
	MPI_Info info;
	MPI_Info_create(&info);
	MPI_Comm_group(WORLD, &all);
	COUNTS(MPI_Comm_create(WORLD, all, &made[0]));
	COUNTS(MPI_Comm_create_group(WORLD, all, 1, &made[1]));
	COUNTS(MPI_Comm_dup(WORLD, &made[2]));
	COUNTS(MPI_Comm_dup_with_info(WORLD, info, &made[3]));
	COUNTS(MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, NO_INFO, &made[4]));
	COUNTS(MPI_Comm_idup(WORLD, &made[5], &request));
	COUNTS(MPI_Wait(&request, MPI_STATUS_IGNORE));
	COUNTS(MPI_Comm_set_info(made[0], info));
	for (int i = 0; i < 6; i++)
		COUNTS(MPI_Comm_free(&made[i]));
}

// Sends to `peers` real neighbours, of at most two, then frees the communicator.
static void among_neighbors(MPI_Comm comm, int peers)
{
	static int out[16], in[16];
	const count_type twos[] = {2, 2};
	const start_type starts[] = {0, 4};
	const MPI_Aint offsets[] = {0, 16};
	const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT};
	BOTH(8, MPI_Neighbor_allgather, MPI_Ineighbor_allgather, out, 2, INT, in, 2, INT, comm);
	BOTH(8, MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, out, 2, INT, in, twos, starts,
	     INT, comm);
	BOTH(12 * peers, MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, 3, INT, in, 3, INT,
	     comm);
	BOTH(8 * peers, MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out, twos, starts, INT, in,
	     twos, starts, INT, comm);
	BOTH(4 * peers, MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, out, twos, offsets, types,
	     in, twos, offsets, types, comm);
	COUNTS(MPI_Comm_free(&comm));
}

static void topologies(void)
{
	const int ranks = RANKS, no = 0, one = 1, rank = RANK, next = NEXT, previous = PREVIOUS;
	const int ends[] = {2, 4, 6}, edges[] = {1, 2, 0, 2, 0, 1};
	MPI_Comm comm, line;
	COUNTS(MPI_Cart_create(WORLD, 1, &ranks, &no, 0, &comm));
	COUNTS(MPI_Cart_sub(comm, &one, &line));
	COUNTS(MPI_Comm_free(&comm));
	among_neighbors(line, rank == 1 ? 2 : 1);
	COUNTS(MPI_Graph_create(WORLD, RANKS, ends, edges, 0, &comm));
	among_neighbors(comm, 2);
	COUNTS(MPI_Dist_graph_create(WORLD, 1, &rank, &one, &next, &one, NO_INFO, 0, &comm));
	among_neighbors(comm, 1);
	COUNTS(MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &one, 1, &next, &one, NO_INFO, 0,
					      &comm));
	COUNTS(MPI_Comm_free(&comm));
}

void communicators(void)
{
	copies();
	topologies();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
