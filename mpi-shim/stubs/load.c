// Recognises the MPI that the program loaded, and loads the shim that was built for its ABI.
#include "mpi-shim/stubs/stubs.h"

#include "sampler/safe/system/sys.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct abi {
	const char *shim, *title;
	const char *marker;  // a symbol that only this family's library defines or uses
	const char *version; // in its soname
} abis[] = {
	// First, as Open MPI and MPICH both make such a library.
	{"standard", "MPI 5's standard ABI", "PMPI_Abi_get_version", "mpi_abi.so"},
	{"openmpi", "Open MPI", "ompi_mpi_comm_world", ""},
	// The version tells the common ABI of MPICH's relatives from their older and newer ones.
	{"mpich", "MPICH", "MPIR_Dup_fn", ".so.12"},
	// Builds that were given no version, as MVAPICH 4's is.
	{"mpich", "MPICH", "MPIR_Dup_fn", ".so.0"},
};

// Open MPI 6 keeps its predefined handles, the marker among them, in a library of their own.
static const void *library_address, *marker_address;

__attribute__((format(printf, 1, 2))) static const struct shim *untimed(const char *format, ...)
{
	static char why[512];
	static bool told;
	if (__atomic_exchange_n(&told, true, __ATOMIC_RELAXED))
		return NULL;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(why, sizeof(why), format, arguments);
	va_end(arguments);
	sample_run_mpi_untimed(why);
	return NULL;
}

static bool is_open_mpis_world(const char *symbol)
{
	return !strcmp(symbol, "ompi_mpi_comm_world");
}

static const struct abi *abi_of(const struct dso *library)
{
	for (size_t i = 0; i < LENGTH(abis); i++) {
		const struct abi *abi = &abis[i];
		if (strstr(library->soname, abi->version) &&
		    (dso_symbol(library, abi->marker) ||
		     (is_open_mpis_world(abi->marker) && dso_imports(library, is_open_mpis_world))))
			return abi;
	}
	return NULL;
}

static bool leads_to_mpi(const char *symbol)
{
	return strncmp(symbol, "PMPI_", 5) == 0 || strcmp(symbol, "dlsym") == 0;
}

static bool is_program(const struct dso *dso, void *data __attribute__((unused)))
{
	return dso->index == 0;
}

// The program comes first: where it has a copy of a predefined handle, the library uses that too.
static void *find_in_mpi(const char *symbol)
{
	struct dso dso;
	void *address = dso_find(is_program, NULL, &dso) ? dso_symbol(&dso, symbol) : NULL;
	if (!address && dso_at(__atomic_load_n(&library_address, __ATOMIC_RELAXED), &dso))
		address = dso_symbol(&dso, symbol);
	if (!address && dso_at(__atomic_load_n(&marker_address, __ATOMIC_RELAXED), &dso))
		address = dso_symbol(&dso, symbol);
	return address;
}

// Beside the preloaded library itself, which may have been named through a link.
static char *shim_path(const struct abi *abi)
{
	struct dso ours;
	char *own_path = dso_at(stubs_begin, &ours) ? realpath(ours.path, NULL) : NULL;
	char *path = NULL;
	if (own_path) {
		*strrchr(own_path, '/') = '\0';
		if (asprintf(&path, "%s/libsample-mpi-%s.so", own_path, abi->shim) < 0)
			path = NULL;
	}
	free(own_path);
	return path;
}

static const struct shim *open_shim(const struct abi *abi, const struct dso *library)
{
	char *path = shim_path(abi);
	if (!path)
		return untimed("cannot find the folder that holds the shim for %s", abi->title);
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	free(path);
	const struct shim *shim = handle ? dlsym(handle, SHIM_SYMBOL) : NULL;
	if (!shim)
		return untimed(
			"no shim for %s (%s); rebuild sample-run with MPICC set to its mpicc",
			abi->title, dlerror());
	if (shim->entry_count != ENTRY_COUNT)
		return untimed("the shim for %s is from another build; install sample-run again",
			       abi->title);
	const char *missing = shim->attach(find_in_mpi);
	if (missing)
		return untimed("%s lacks %s; timing needs MPI 3", library->path, missing);
	sample_run_call_skip(stub_is_between);
	return shim;
}

const struct shim *stub_load_shim(const void *caller)
{
	const void *init = stub_next_definition("MPI_Init", caller);
	const void *real_init = stub_next_definition("PMPI_Init", caller);
	struct dso front, library;
	if (!dso_at(init ? init : real_init, &front))
		return untimed("the program's MPI library has no C interface");
	// What stands before the real library is either a tool that calls it, or another MPI.
	if (!real_init || !dso_at(real_init, &library) ||
	    (front.base != library.base && !dso_imports(&front, leads_to_mpi)))
		library = front;
	const struct abi *abi = abi_of(&library);
	if (!abi)
		return untimed("%s has the ABI of neither Open MPI nor MPICH, nor the standard one",
			       library.path);
	__atomic_store_n(&library_address, real_init, __ATOMIC_RELAXED);
	__atomic_store_n(&marker_address, stub_next_definition(abi->marker, real_init),
			 __ATOMIC_RELAXED);
	return open_shim(abi, &library);
}
