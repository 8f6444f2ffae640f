#include "mpi-shim/bytes.h"

static int ask(int (*question)(MPI_Comm, int *), MPI_Comm comm)
{
	int answer = 0;
	question(comm, &answer);
	return answer;
}

static int peer_count(MPI_Comm comm)
{
	return ask(ask(mpi.Comm_test_inter, comm) ? mpi.Comm_remote_size : mpi.Comm_size, comm);
}

// On an intercommunicator, a root given by number is in the other group.
static bool is_root(int root, MPI_Comm comm)
{
	return root == MPI_ROOT ||
	       (root == ask(mpi.Comm_rank, comm) && !ask(mpi.Comm_test_inter, comm));
}

static int64_t count_at(const struct blocks *blocks, int peer)
{
	if (blocks->large_counts)
		return blocks->large_counts[peer];
	return blocks->counts ? blocks->counts[peer] : blocks->count;
}

static uint64_t one_block(const struct blocks *blocks, int peer)
{
	int64_t count = count_at(blocks, peer);
	return count > 0 ? bytes_of(count, blocks->types ? blocks->types[peer] : blocks->type) : 0;
}

static uint64_t all_blocks(const struct blocks *blocks, int peers)
{
	if (!blocks->counts && !blocks->large_counts)
		return bytes_of(peers * blocks->count, blocks->type);
	uint64_t sum = 0;
	for (int peer = 0; peer < peers; peer++)
		sum += blocks->types ? one_block(blocks, peer) : (uint64_t)count_at(blocks, peer);
	return blocks->types ? sum : bytes_of((int64_t)sum, blocks->type);
}

uint64_t bytes_gather(const void *data, const struct blocks *sent, const struct blocks *received,
		      int root, MPI_Comm comm)
{
	if (root == MPI_PROC_NULL)
		return 0;
	if (root == MPI_ROOT) // contributes nothing, and only receives
		return all_blocks(received, peer_count(comm));
	if (data == MPI_IN_PLACE)
		return is_root(root, comm) ? one_block(received, root) : 0;
	return one_block(sent, 0);
}

uint64_t bytes_scatter(const struct blocks *sent, const struct blocks *received, int root,
		       MPI_Comm comm)
{
	if (root == MPI_PROC_NULL)
		return 0;
	return is_root(root, comm) ? all_blocks(sent, peer_count(comm)) : one_block(received, 0);
}

uint64_t bytes_allgather(const void *data, const struct blocks *sent, const struct blocks *received,
			 MPI_Comm comm)
{
	if (data == MPI_IN_PLACE)
		return one_block(received, ask(mpi.Comm_rank, comm));
	return one_block(sent, 0);
}

uint64_t bytes_alltoall(const void *data, const struct blocks *sent, const struct blocks *received,
			MPI_Comm comm)
{
	return all_blocks(data == MPI_IN_PLACE ? received : sent, peer_count(comm));
}

uint64_t bytes_reduce_scatter(const struct blocks *parts, MPI_Comm comm)
{
	return all_blocks(parts, ask(mpi.Comm_size, comm));
}

// A grid that is not periodic has MPI_PROC_NULL beyond its edges.
static uint64_t bytes_to_grid(const struct blocks *sent, MPI_Comm comm)
{
	uint64_t bytes = 0;
	for (int dimension = ask(mpi.Cartdim_get, comm) - 1; dimension >= 0; dimension--) {
		int peers[2] = {MPI_PROC_NULL, MPI_PROC_NULL};
		mpi.Cart_shift(comm, dimension, 1, &peers[0], &peers[1]);
		for (int side = 0; side < 2; side++)
			if (peers[side] != MPI_PROC_NULL)
				bytes += one_block(sent, 2 * dimension + side);
	}
	return bytes;
}

uint64_t bytes_to_neighbors(const struct blocks *sent, MPI_Comm comm)
{
	int topology = ask(mpi.Topo_test, comm), sources, targets = 0, weighted;
	if (topology == MPI_CART)
		return bytes_to_grid(sent, comm);
	if (topology == MPI_GRAPH)
		mpi.Graph_neighbors_count(comm, ask(mpi.Comm_rank, comm), &targets);
	else if (topology == MPI_DIST_GRAPH)
		mpi.Dist_graph_neighbors_count(comm, &sources, &targets, &weighted);
	return all_blocks(sent, targets);
}
