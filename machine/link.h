// The little of MPI that sample-machine and sample-merge need. machine/mpi/ is built once for each
// MPI, as a library that is loaded only under a launcher, so that they start where there is none.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum group {
	GROUP_WORLD,
	GROUP_HOST, // the ranks on rank 0's host
	GROUP_PAIR, // rank 0, and the last rank on another host, or else the last
	GROUPS
};

struct link_place {
	int rank, hosts;
	int sizes[GROUPS]; // 0 for a group that this rank is not in
	const char *library;
};

// An error in MPI ends the job, as by default.
struct link {
	void (*start)(struct link_place *place);
	void (*stop)(void);
	void (*most)(enum group group, double values[], int count);
	// A barrier that leaves the CPU to those who still measure.
	void (*rest)(void);
	// Within the pair.
	void (*round_trip)(char *buffer, int bytes);
	// Adds the time in MPI_Isend to `send_s`, unless that is NULL.
	void (*exchange)(const char *from, char *to, int bytes, double *send_s);
	void (*poll)(long times);
	// Of the world.
	void (*barrier)(void);
	void (*allreduce)(const char *from, char *to, int bytes);
	// As in struct team. Both leave the CPU to others while they wait.
	void (*send)(int to, const void *bytes, size_t size);
	void (*receive)(int from, void *(*room)(void *data, size_t size), void *data);
};

#define LINK_SYMBOL "sample_machine_link_2"
