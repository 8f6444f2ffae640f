#include "sampler/call_sites.h"

#include "sampler/safe/system/process.h"

#include <errno.h>
#include <string.h>

enum {
	MAX_FRAMES_BETWEEN = 32
};

enum role {
	ROLE_UNKNOWN,
	ROLE_CALLER,
	ROLE_BETWEEN,
	ROLE_FOR_PYTHON // it calls for a script
};

static bool (*is_between)(const char *module_path, const void *pc);

void sample_run_call_skip(bool (*predicate)(const char *module_path, const void *pc))
{
	STORE(is_between, predicate);
}

static bool stands_between(struct frame *frame)
{
	if (frame->role == ROLE_UNKNOWN && frame->module && is_between) {
		int program_errno = errno;
		bool between = is_between(frame->module->path, (const void *)frame->pc);
		frame->role = between                                   ? ROLE_BETWEEN
			      : strstr(frame->module->path, "/mpi4py/") ? ROLE_FOR_PYTHON
									: ROLE_CALLER;
		errno = program_errno;
	}
	return frame->role == ROLE_BETWEEN;
}

__attribute__((noinline)) struct frame *call_site_caller(struct thread_state *thread,
							 struct frame *binding)
{
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	bool reached = false;
	for (int i = 0; walker.frame && i < MAX_FRAMES_BETWEEN; i++) {
		reached |= walker.frame == binding;
		if (reached && !stands_between(walker.frame))
			return walker.frame;
		if (walker_step(&walker) != WALK_ON)
			break;
	}
	return binding;
}

struct frame *call_site_in_script(struct thread_state *thread, struct frame *frame)
{
	bool is_for_python = frame->role == ROLE_FOR_PYTHON ? LOAD(interpreter.is_known)
							    : interpreter_is_in(frame->module);
	struct frame *line =
		is_for_python ? python_stack_caller(&thread->tree.python, &thread->python) : NULL;
	return line ? line : frame;
}

struct call_site *call_site_of(struct thread_state *thread, const char *name,
			       const struct frame *frame, const struct node *path, uint32_t most)
{
	uint64_t region = regions_current(&thread->regions);
	// No region has the highest number.
	uint64_t place = path ? 0x3ffULL << 22 | path->index : region << 22 | (frame->index + 1);
	uint64_t key = place << 32 | (uint32_t)(uintptr_t)name;
	struct call_site *site = map_get(&thread->sites_by_place, key);
	if (site || thread->sites.count >= most)
		return site;
	site = pool_prepare(&thread->sites, sizeof *site);
	if (!site || !map_put(&thread->sites_by_place, key, site)) {
		process_lose(RAW_LOST_MEMORY);
		return NULL;
	}
	site->name = name;
	site->frame = frame;
	site->region = region;
	site->index = thread->sites.count;
	pool_publish(&thread->sites);
	return site;
}

struct call_site *call_site_find(struct thread_state *thread, const char *name, uint64_t pc,
				 uint64_t sp)
{
	struct frame *first = frames_find(pc), *frame = first;
	// A binding's frame mostly has a fixed size, which spares the walk from here.
	for (int i = 0; frame && stands_between(frame); i++) {
		pc = i < MAX_FRAMES_BETWEEN ? walker_hop(frame, &sp, thread->stack) : 0;
		struct call_site *site = pc ? call_site_recall(thread, name, pc) : NULL;
		if (site)
			return site;
		frame = pc ? frames_find(pc) : NULL;
		if (!frame || !frame->module) {
			frame = call_site_caller(thread, first);
			break;
		}
	}
	frame = frame ? call_site_in_script(thread, frame) : NULL;
	struct call_site *site = frame ? call_site_of(thread, name, frame, NULL, UINT32_MAX) : NULL;
	if (site && frame->role == ROLE_CALLER) {
		site->pc = frame->pc;
		site->is_loaded = &frame->module->loaded;
		*call_site_slot(thread, frame->pc) = site;
	}
	return site;
}
