#include "sampler/call_paths.h"

#include "sampler/call_sites.h"

enum {
	KNOWN_PATHS = 32,
	DEEPEST_KNOWN_PATH = 60,
	// A site takes 2 KiB. Past this, new paths share the site of their innermost frame.
	MOST_SITES = 4096
};

// A stack that has been walked. It is the same stack again if the return addresses are still where
// they were, and to compare them costs a tenth of a walk.
struct known_path {
	struct call_site *site;
	uint64_t pc, sp, stack_top; // a later thread may have this record, and a smaller stack
	uint32_t generation, depth;
	struct {
		const uint64_t *slot;
		uint64_t value;
	} returns[DEEPEST_KNOWN_PATH];
};

static bool is_same(const struct known_path *path)
{
	uint64_t difference = 0;
	for (uint32_t i = 0; i < path->depth; i++)
		difference |= *path->returns[i].slot ^ path->returns[i].value;
	return !difference;
}

// False if the stack is not all on the thread's own, is too deep, or runs Python, whose
// lines the return addresses do not tell.
static __attribute__((noinline)) bool note_returns(const struct thread_state *thread,
						   struct known_path *path)
{
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	path->depth = 0;
	enum walk walk = WALK_BROKEN;
	while (walker.frame && (walk = walker_step(&walker)) == WALK_ON) {
		uint64_t slot = walker.return_slot;
		if (slot < thread->stack.low || slot >= thread->stack.high ||
		    path->depth == DEEPEST_KNOWN_PATH || interpreter_is_in(walker.frame->module))
			return false;
		if (slot < path->sp) // in our own frames
			continue;
		path->returns[path->depth].slot = (const uint64_t *)slot;
		path->returns[path->depth++].value = *(const uint64_t *)slot;
	}
	return walk == WALK_COMPLETE;
}

static __attribute__((noinline)) struct call_site *
walk_to_site(struct thread_state *thread, const char *name, uint64_t pc, bool is_mpi)
{
	struct frame *first = frames_find(pc);
	if (!first)
		return NULL;
	const struct frame *caller =
		call_site_in_script(thread, is_mpi ? call_site_caller(thread, first) : first);
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	const struct frame *from = caller;
	struct node *node = thread_add_stack(thread, &walker, &from);
	struct call_site *site =
		node && from ? call_site_of(thread, name, caller, node, MOST_SITES) : NULL;
	if (site && !site->node)
		site->node = tree_child(&thread->tree, node, RAW_CALL, site->index);
	if (!site)
		site = call_site_of(thread, name, caller, NULL, UINT32_MAX);
	if (site)
		site->is_on_files = true;
	return site;
}

struct call_site *call_path_find(struct thread_state *thread, const char *name, uint64_t pc,
				 uint64_t sp, bool is_mpi)
{
	if (!thread->known_paths)
		thread->known_paths = sys_map(KNOWN_PATHS * sizeof *thread->known_paths);
	// In a parallel region, the stack goes on in the thread that opened it.
	if (!thread->known_paths || omp_member(thread->omp))
		return walk_to_site(thread, name, pc, is_mpi);
	struct known_path *path =
		&thread->known_paths[((pc ^ sp >> 4) * 0x9e3779b1U >> 16) % KNOWN_PATHS];
	struct call_site *site = path->site;
	if (site && path->pc == pc && path->sp == sp && site->name == name &&
	    path->generation == LOAD(frames_generation) && path->stack_top == thread->stack.high &&
	    site->region == regions_current(&thread->regions) && is_same(path))
		return site;
	path->site = NULL;
	path->pc = pc;
	path->sp = sp;
	path->stack_top = thread->stack.high;
	path->generation = LOAD(frames_generation);
	site = walk_to_site(thread, name, pc, is_mpi);
	if (site && note_returns(thread, path))
		path->site = site;
	return site;
}
