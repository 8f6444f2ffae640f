// Tells the code that stands between the program and the shim from the program itself.
#include "mpi-shim/stubs/stubs.h"

#include "sampler/safe/system/sys.h"

#include <string.h>

static bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

static bool is_part_of_mpi(const struct dso *dso)
{
	static const char *const markers[] = {
		"PMPI_Init",      "pmpi_init_",      "pmpi_init__",
		"pmpi_init_f08_", "pmpir_init_f08_", SHIM_SYMBOL,
	};
	// These export nothing that a program could not export too.
	static const char *const files[] = {
		"libmpi_cxx.",   "libmpicxx.", "libmpichcxx.",
		"libmpi_usempi", "mca_",       "libopen_mpi.",
	};
	for (size_t i = 0; i < LENGTH(markers); i++)
		if (dso_symbol(dso, markers[i]))
			return true;
	const char *slash = strrchr(dso->path, '/');
	for (size_t i = 0; i < LENGTH(files); i++)
		if (starts_with(slash ? slash + 1 : dso->path, files[i]))
			return true;
	return false;
}

static bool is_users_call(const char *symbol)
{
	return (*symbol | ' ') == 'm' && stub_is_call_in_any_binding(symbol);
}

// A tool defines MPI calls and makes only PMPI ones. A library of the user's that wraps a few
// calls makes others too.
static bool is_tool(const struct dso *dso)
{
	for (unsigned i = 0; i < ENTRY_COUNT; i++)
		if (dso_symbol(dso, stub_name(i)))
			return !dso_imports(dso, is_users_call);
	return false;
}

// Wrappers, and the C++ bindings' inline methods, that were linked into the user's own modules.
static bool is_wrapper(const char *function)
{
	return function && (stub_is_call_in_any_binding(function) ||
			    starts_with(function, "_ZN3MPI") || starts_with(function, "_ZNK3MPI"));
}

bool stub_is_between(const char *module_path, const void *pc)
{
	// The sampler keeps one copy of each path, and most calls come from one module.
	static const char *last_of_user;
	struct dso dso;
	if (!dso_at(pc, &dso))
		return false;
	if (dso.index && module_path != __atomic_load_n(&last_of_user, __ATOMIC_RELAXED)) {
		if (is_part_of_mpi(&dso) || is_tool(&dso))
			return true;
		__atomic_store_n(&last_of_user, module_path, __ATOMIC_RELAXED);
	}
	return is_wrapper(dso_function_at(&dso, pc));
}
