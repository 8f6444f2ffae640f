// A program may ask dlsym whether it has MPI. Our stubs are no answer unless it does.
//
// Allocators and sanitizers call dlsym while they start, before any constructor. On their way,
// with RTLD_NEXT and a name that is not ours, nothing in the C library is called.
#include "mpi-shim/stubs/stubs.h"

#include "sampler/openmp/hooks.h"

#include <dlfcn.h>

typedef void *dlsym_function(void *handle, const char *symbol);

// The walk needs no lock: it ends at the C library, among modules that are never unloaded.
static dlsym_function *find_next_dlsym(void)
{
	dlsym_function *before_ours = NULL;
	bool past_ours = false;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct dso dso;
		dso_init(&dso, map->l_name, map->l_addr, map->l_ld);
		dlsym_function *found = dso.is_ours ? NULL : dso_symbol(&dso, "dlsym");
		if (found && past_ours)
			return found;
		if (found)
			before_ours = found;
		past_ours |= dso.is_ours;
	}
	return before_ours;
}

static dlsym_function *next_dlsym(void)
{
	static dlsym_function *next;
	if (!__atomic_load_n(&next, __ATOMIC_RELAXED))
		__atomic_store_n(&next, find_next_dlsym(), __ATOMIC_RELAXED);
	return __atomic_load_n(&next, __ATOMIC_RELAXED);
}

// Fails, and so leaves the message for dlerror() that the program expects.
static void *look_past_stubs(void *handle __attribute__((unused)), const char *symbol)
{
	// RTLD_NEXT counts from the caller, so this must not become a tail call.
	void *volatile address = next_dlsym()(RTLD_NEXT, symbol);
	return address;
}

void *stub_route_dlsym(void *handle, const char *symbol)
{
	bool can_see_stubs =
		handle == RTLD_DEFAULT || handle == RTLD_NEXT || handle == _r_debug.r_map;
	if (handle != RTLD_NEXT)
		openmp_hook_new_modules();
	// A plug-in's handle: our first chance since its dlopen, and the last before it is called.
	if (!can_see_stubs)
		stub_clear_weak_references();
	else if (stub_is_named(symbol) && !stub_is_defined_elsewhere(symbol))
		return look_past_stubs;
	return next_dlsym();
}
