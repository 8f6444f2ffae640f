// The communication events of the calls that open and close epochs of one-sided access. Each
// function is for a call that has succeeded, and returns its bytes, which are none.
#pragma once

#include "mpi-shim/envelopes.h"

enum {
	ALL_TARGETS = INT32_MIN
};

// `target` is a rank of the window, or ALL_TARGETS.
uint64_t epoch_lock(MPI_Win win, int target, bool is_exclusive);
uint64_t epoch_flush(MPI_Win win, int target);
uint64_t epoch_unlock(MPI_Win win, int target);

uint64_t epoch_post(MPI_Win win, MPI_Group origins);
uint64_t epoch_start(MPI_Win win, MPI_Group targets);
uint64_t epoch_complete(MPI_Win win);
uint64_t epoch_wait(MPI_Win win);
