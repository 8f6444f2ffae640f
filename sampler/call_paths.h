// Calls on files are counted for each whole stack, as the user's line may be anywhere in it.
// Signal-safe but for MPI's calls. The thread must be busy.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// The site for the calling thread's stack, or NULL at a limit. `pc` is inside the instruction that
// called, and `sp` the stack pointer there. With `is_mpi`, MPI's bindings are left out of the
// stack.
struct call_site *call_path_find(struct thread_state *thread, const char *name, uint64_t pc,
				 uint64_t sp, bool is_mpi);
