// The course of an invented job. In each step a rank computes, exchanges halos with its neighbours
// on a periodic grid, and takes part in a reduction. Times are ns since the job's start.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	STEPS = 2000,
	NEIGHBOURS = 6, // neighbour ^ 1 is the opposite one
	POST_NS = 900,  // of one MPI_Irecv or MPI_Isend
	REMESH_NS = 100000000,
};

struct course {
	int ranks, strides[NEIGHBOURS / 2];
	uint64_t starts[STEPS + 1];
};

// One rank's times in one step, in their order.
struct step {
	uint64_t start, solved, ready, exchanged, reducing, end;
};

void course_init(struct course *course, int ranks);
int course_neighbour(const struct course *course, int rank, int neighbour);
// Whether one rank is late in that step, by REMESH_NS.
bool course_is_sporadic(int step);
// When a rank has posted its messages and begins to wait for them.
uint64_t course_ready(const struct course *course, int rank, int step);
struct step course_step(const struct course *course, int rank, int step);
