// Finds the place in the program that made a timed call, and the thread's record for it.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// `pc` is inside the instruction that called, and `sp` the stack pointer there. NULL at a limit.
struct call_site *call_site_find(struct thread_state *thread, const char *name, uint64_t pc,
				 uint64_t sp);

// The first frame from this one outwards that is not part of MPI's bindings.
struct frame *call_site_caller(struct thread_state *thread, struct frame *frame);
// The script's line, if that frame is the interpreter's or mpi4py's; or else the frame.
struct frame *call_site_in_script(struct thread_state *thread, struct frame *frame);
// The site of a call from that frame; with `path`, the frame's node, of that stack alone. NULL if
// it is new and the thread has `most` sites.
struct call_site *call_site_of(struct thread_state *thread, const char *name,
			       const struct frame *frame, const struct node *path, uint32_t most);

static inline struct call_site **call_site_slot(struct thread_state *thread, uint64_t pc)
{
	return &thread->recent_sites[(pc ^ pc >> 7) % LENGTH(thread->recent_sites)];
}

// As call_site_find without a search: NULL unless the thread has recently called from there.
static inline struct call_site *call_site_recall(struct thread_state *thread, const char *name,
						 uint64_t pc)
{
	struct call_site *site = *call_site_slot(thread, pc);
	return site && site->pc == pc && site->name == name && LOAD(*site->is_loaded) &&
			       site->region == regions_current(&thread->regions)
		       ? site
		       : NULL;
}
