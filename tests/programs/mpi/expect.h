// Lets a program write down what the profile should say of each MPI call that it makes.
#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Appends "call file line calls bytes" to a file that all ranks and threads share.
static inline void expect(const char *call, const char *path, int line, long calls, long long bytes)
{
	int file = open("expected", O_WRONLY | O_APPEND | O_CREAT, 0666);
	dprintf(file, "%.*s %s %d %ld %lld\n", (int)strcspn(call, "("), call,
		strrchr(path, '/') + 1, line, calls, bytes);
	close(file);
}

#define CHECK(condition)                                                                           \
	((condition) ? (void)0                                                                     \
		     : (fprintf(stderr, "line %d: not %s\n", __LINE__, #condition), abort()))

// A call that must succeed, and count with these bytes at this line.
#define MOVES(bytes, call)                                                                         \
	(CHECK((call) == MPI_SUCCESS), expect(#call, __FILE__, __builtin_LINE(), 1, bytes))
#define COUNTS(call) MOVES(0, call)
#define NEVER_RETURNS(call) (expect(#call, __FILE__, __builtin_LINE(), 1, 0), call)

static inline int rank_in(MPI_Comm comm)
{
	int rank;
	MPI_Comm_rank(comm, &rank);
	return rank;
}

#define WORLD MPI_COMM_WORLD
#define RANK rank_in(WORLD)
