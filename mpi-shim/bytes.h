// The bytes of a call that has succeeded. MPI ignores some arguments on some ranks, and those may
// be garbage: nothing here looks at an argument before it is known to be significant.
#pragma once

#include "mpi-shim/library.h"
#include "mpi-shim/parameters.h"

#include <stddef.h>

static inline uint64_t bytes_of(int64_t count, MPI_Datatype type)
{
	MPI_Count size;
	if (count <= 0 || type == mpi.no_type || mpi.Type_size_x(type, &size) != MPI_SUCCESS)
		return 0;
	return size > 0 ? (uint64_t)count * size : 0;
}

static inline uint64_t bytes_to(int peer, int64_t count, MPI_Datatype type)
{
	return peer == MPI_PROC_NULL ? 0 : bytes_of(count, type);
}

// One side of a collective: a block for each peer, described in one of three ways.
struct blocks {
	int64_t count;
	const int *counts;
	const MPI_Count *large_counts;
	MPI_Datatype type;
	const MPI_Datatype *types;
};
#define EQUAL(n, t) (&(const struct blocks){.count = (n), .type = (t)})
#define VARIED(n, t) (&(const struct blocks){.BY_WIDTH(counts, large_counts) = (n), .type = (t)})
#define MIXED(n, t) (&(const struct blocks){.BY_WIDTH(counts, large_counts) = (n), .types = (t)})

uint64_t bytes_gather(const void *data, const struct blocks *sent, const struct blocks *received,
		      int root, MPI_Comm comm);
uint64_t bytes_scatter(const struct blocks *sent, const struct blocks *received, int root,
		       MPI_Comm comm);
uint64_t bytes_allgather(const void *data, const struct blocks *sent, const struct blocks *received,
			 MPI_Comm comm);
uint64_t bytes_alltoall(const void *data, const struct blocks *sent, const struct blocks *received,
			MPI_Comm comm);
uint64_t bytes_reduce_scatter(const struct blocks *parts, MPI_Comm comm);
uint64_t bytes_to_neighbors(const struct blocks *sent, MPI_Comm comm);
