#include "mpi-shim/neighbors.h"

#include <errno.h>
#include <stdlib.h>

// A topology never changes, so these are made once for a communicator.
struct neighbors {
	int count;
	struct envelope envelopes[];
};

// Returns the sources and then the targets, to be freed.
static int *list_neighbors(const struct group *group, int *sources, int *targets)
{
	int topology = MPI_UNDEFINED, weighted;
	*sources = *targets = 0;
	mpi.Topo_test(group->comm, &topology);
	if (topology == MPI_CART) {
		mpi.Cartdim_get(group->comm, sources);
		*targets = *sources *= 2;
	} else if (topology == MPI_GRAPH) {
		mpi.Graph_neighbors_count(group->comm, group->rank, sources);
		*targets = *sources;
	} else if (topology == MPI_DIST_GRAPH) {
		mpi.Dist_graph_neighbors_count(group->comm, sources, targets, &weighted);
	}
	int count = *sources + *targets;
	int *ranks = calloc(2 * (size_t)count + 1, sizeof *ranks); // and the weights
	if (!ranks)
		return NULL;
	if (topology == MPI_DIST_GRAPH) {
		mpi.Dist_graph_neighbors(group->comm, *sources, ranks, ranks + count, *targets,
					 ranks + *sources, ranks + count + *sources);
		return ranks;
	}
	if (topology == MPI_GRAPH)
		mpi.Graph_neighbors(group->comm, group->rank, *sources, ranks);
	for (int i = 0; topology == MPI_CART && i < *sources; i += 2)
		mpi.Cart_shift(group->comm, i / 2, 1, &ranks[i], &ranks[i + 1]);
	for (int i = 0; i < *sources; i++)
		ranks[*sources + i] = ranks[i];
	return ranks;
}

static struct neighbors *find_neighbors(struct group *group)
{
	int app_errno = errno, sources, targets, *ranks = list_neighbors(group, &sources, &targets);
	struct neighbors *neighbors =
		ranks ? calloc(1, sizeof *neighbors + (sources + targets) * sizeof(struct envelope))
		      : NULL;
	for (int i = 0; neighbors && i < sources + targets; i++)
		if (ranks[i] != MPI_PROC_NULL)
			neighbors->envelopes[neighbors->count++] =
				envelope_to(group, ranks[i], TAG_NEIGHBORS,
					    i < sources ? RAW_AWAITS : RAW_SIGNALS, 0);
	free(ranks);
	errno = app_errno;
	return neighbors;
}

// MPI lets only one thread at a time make collectives on a communicator, so they may be changed.
// NULL if there are none to be had. The first envelope carries the bytes.
static struct neighbors *neighbors_of(struct group *group, int tag, uint64_t bytes)
{
	if (group && !group->neighbors)
		group->neighbors = find_neighbors(group);
	struct neighbors *neighbors = group ? group->neighbors : NULL;
	if (!neighbors || !neighbors->count)
		return NULL;
	for (int i = 0; i < neighbors->count; i++)
		neighbors->envelopes[i].tag = tag;
	neighbors->envelopes[0].bytes = bytes;
	return neighbors;
}

uint64_t neighbors_call(MPI_Comm comm, uint64_t bytes)
{
	const struct neighbors *neighbors = neighbors_of(group_of_comm(comm), TAG_NEIGHBORS, bytes);
	for (int i = 0; neighbors && i < neighbors->count; i++)
		make_comm_event(neighbors->envelopes[i]);
	return bytes;
}

uint64_t neighbors_track(MPI_Request request, enum persistence persistence, MPI_Comm comm,
			 uint64_t bytes)
{
	struct group *group = group_of_comm(comm);
	int tag = group && persistence == PERSISTENT ? TAG_NEIGHBORS - (int)++group->persistent
						     : TAG_NEIGHBORS;
	const struct neighbors *neighbors = neighbors_of(group, tag, bytes);
	if (!neighbors)
		return request_track(request, persistence, unpaired(bytes));
	uint64_t sent = request_track(request, persistence, neighbors->envelopes[0]);
	for (int i = 1; i < neighbors->count; i++)
		request_add_part(request, neighbors->envelopes[i]);
	return sent;
}
