// Finds the definition that a stub stands in front of.
#include "mpi-shim/stubs/stubs.h"

#include <dlfcn.h>

// The modules that came with the program: all in the global scope, in order, and there for good.
static unsigned initial_modules;

static bool count_module(const struct dso *dso, void *count)
{
	*(unsigned *)count = dso->index + 1;
	return false;
}

__attribute__((constructor)) static void count_initial_modules(void)
{
	dso_find(count_module, &initial_modules, NULL);
}

struct definitions {
	const char *symbol;
	bool past_ours;
	unsigned count;
	void *first;
};

// Stops at an initial module, since nothing can come before that.
static bool collect(const struct dso *dso, void *data)
{
	struct definitions *found = data;
	void *address = found->past_ours ? dso_symbol(dso, found->symbol) : NULL;
	found->past_ours |= dso->is_ours;
	if (address && !found->count++)
		found->first = address;
	return address && dso->index < initial_modules;
}

// Among modules that were loaded later, only the dynamic linker knows which the caller can see.
static void *ask_dynamic_linker(const char *symbol, const void *caller)
{
	void *address = dlsym(RTLD_NEXT, symbol);
	struct dso dso;
	if (!address && dso_at(caller, &dso) && dso.index >= initial_modules && dso.index) {
		void *handle = dlopen(dso.path, RTLD_LAZY | RTLD_NOLOAD);
		if (handle) {
			address = dlsym(handle, symbol);
			dlclose(handle);
		}
	}
	dlerror();
	return address;
}

// The stubs keep the address, so its module must outlive the program's dlclose.
static void pin(const void *address)
{
	static uintptr_t last_pinned;
	struct dso dso;
	if (!dso_at(address, &dso) || dso.base == __atomic_load_n(&last_pinned, __ATOMIC_RELAXED))
		return;
	if (dlopen(dso.path, RTLD_LAZY | RTLD_NOLOAD))
		__atomic_store_n(&last_pinned, dso.base, __ATOMIC_RELAXED);
	else
		dlerror();
}

void *stub_next_definition(const char *symbol, const void *caller)
{
	struct definitions found = {.symbol = symbol};
	if (dso_find(collect, &found, NULL) || !found.count)
		return found.first;
	void *address = found.count > 1 ? ask_dynamic_linker(symbol, caller) : NULL;
	if (!address)
		address = found.first;
	pin(address);
	return address;
}

static bool defines(const struct dso *dso, void *symbol)
{
	return !dso->is_ours && dso_symbol(dso, symbol);
}

bool stub_is_defined_elsewhere(const char *symbol)
{
	return dso_find(defines, (void *)symbol, NULL);
}
