// Gives each node of a raw thread's call tree its context, on which the other steps of the thread's
// import (aggregate/import/thread.c) put their values.
#pragma once

#include "aggregate/import/imported.h"
#include "aggregate/import/reconcile.h"

struct placed_node {
	int context; // NONE at the root
	int region;
	int module; // of its innermost frame
	// Contexts leave out the frames of the profiler and of the OpenMP runtime.
	bool is_profiler, is_runtime;
	bool is_cut; // its stack did not reach the thread's start
	bool is_in_team, is_in_python;
	int opened;       // the context of the innermost parallel region
	bool is_starting; // it has only system code below that region, as a worker's start has
	bool is_untimed;  // in the body of a parallel region that was not timed
};

struct thread_import {
	struct places *places;
	const struct imported_process *process;
	const struct raw_thread *raw;
	struct reconciled_times reconciled;
	struct placed_node *nodes;
	int *site_contexts; // where most of each site's time is
	struct imported_thread result;
	bool is_in_construct; // it is waiting in OpenMP now
};

void import_place_nodes(struct thread_import *import);

// Of a state without a place.
int import_state_context(struct thread_import *import, enum state state, int region);
// Of an interval at a node in any activity but RAW_RAN.
int import_activity_context(struct thread_import *import, uint32_t node,
			    enum raw_activity activity);
// Of a timed call, whose kind is from the table of calls. `file` is a number, or 0.
int import_call_context(struct thread_import *import, int caller, const struct raw_site *site,
			uint32_t file);
// Of code whose callers are not known.
int import_bare_context(struct thread_import *import, int location, int region);
// The node's context, or "omp runtime" below it, or "[profiler]" for the profiler's own code.
int import_sample_context(struct thread_import *import, const struct placed_node *placed);

// The stacks that were taken at one site or construct. Its time is exact, and is shared among them.
struct stacks {
	double ns, heaviest_ns;
	int context; // the heaviest
	bool is_seen;
};

static inline void stacks_add(struct stacks *stacks, int context, double ns)
{
	if (!stacks->is_seen || ns > stacks->heaviest_ns)
		*stacks = (struct stacks){stacks->ns, ns, context, true};
	stacks->ns += ns;
}
