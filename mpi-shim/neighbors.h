// A neighbourhood collective waits for its neighbours alone, so it has a communication event with
// each.
#pragma once

#include "mpi-shim/requests.h"

// For the blocking form, and for those that make a request. Each returns the call's bytes.
uint64_t neighbors_call(MPI_Comm comm, uint64_t bytes);
uint64_t neighbors_track(MPI_Request request, enum persistence persistence, MPI_Comm comm,
			 uint64_t bytes);
