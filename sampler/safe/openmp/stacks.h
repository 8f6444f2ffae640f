// Where OpenMP's work and waits go in a thread's tree. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// Pushes the member's region, the code that opened it, and so on outwards.
// `copy` is NULL for the thread itself, and the helper's for a look at it.
void omp_push_opener(struct thread_state *thread, const struct member *member, struct tree *tree,
		     struct stack_copy *copy);

// The node of the member's region, or NULL.
struct node *omp_region_node(struct thread_state *thread, const struct member *member);

// As for MPI calls, a long wait takes its stack at once, and short ones when enough has gathered.
// Adds to *gathered, and returns the ticks that are now due to a stack.
uint64_t omp_ticks_due(uint64_t *gathered, uint64_t ticks);

// These charge a wait that has ended. The first is for a thread that is still at that construct,
// and returns the node of a long wait or else NULL.
struct node *omp_place_here(struct thread_state *thread, struct construct *construct,
			    uint64_t ticks);
// For a worker's wait at the end of a region. `opened` is the region's node in the master's tree.
void omp_place_afterwards(struct thread_state *thread, const struct member *member,
			  struct construct *construct, const struct node *opened, uint64_t ticks);

// Walks out to the frame that called the runtime. `return_address` may be NULL or the runtime's.
// False if there is none short of `until_sp`, as after a tail call from a region's body.
bool omp_find_caller(struct walker *walker, const void *return_address, uint64_t until_sp);
// The frame of that call, or NULL.
const struct frame *omp_call_site(struct thread_state *thread, const void *return_address);
