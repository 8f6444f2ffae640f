// The processes that were started together: MPI_COMM_WORLD or, in a program that has only sessions
// and so must not touch that, their set "mpi://WORLD". Thread-safe.
#pragma once

#include "mpi-shim/library.h"

// These tell of each start and end of MPI. `session` is NULL for MPI_Init and MPI_Finalize.
// world_open returns whether no other session is open.
bool world_open(const session_t *session);
void world_close(const session_t *session);
bool world_is_open(void);

void world_place(int *rank, int *size);
// A process of another job gets RAW_OTHER_JOB.
void world_translate(MPI_Group members, int count, const int *ranks, int *world_ranks);
