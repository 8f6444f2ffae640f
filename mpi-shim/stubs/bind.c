// The first call through each stub decides where all later ones go.
//
// No lock is held here: the caller may be a constructor that holds the dynamic linker's, while
// another thread needs that one. Threads that race do the same work and get the same answer.
#include "mpi-shim/stubs/stubs.h"

#include <errno.h>

__thread struct open_call sample_run_mpi_open_call;

// Reached only by a weak reference that could not be cleared, or by a program that would have
// died of the missing symbol. Every MPI has 0 for success.
static int fail_without_mpi(void)
{
	return 1;
}

static const struct shim *current_shim(const void *caller)
{
	static const struct shim *shim;
	static bool chosen;
	if (!__atomic_load_n(&chosen, __ATOMIC_ACQUIRE)) {
		__atomic_store_n(&shim, stub_load_shim(caller), __ATOMIC_RELEASE);
		__atomic_store_n(&chosen, true, __ATOMIC_RELEASE);
	}
	return __atomic_load_n(&shim, __ATOMIC_ACQUIRE);
}

static void *bind_entry(enum entry entry, const void *caller)
{
	void *target = stub_next_definition(stub_name(entry), caller);
	if (!target)
		return fail_without_mpi; // and ask again next time, as an MPI may yet be loaded
	const struct shim *shim = current_shim(caller);
	if (shim)
		target = shim->wrap(entry, target);
	__atomic_store_n(&stub_targets[entry], target, __ATOMIC_RELEASE);
	return target;
}

void *stub_bind(void *first __attribute__((unused)), void *second __attribute__((unused)),
		enum entry entry, const void *caller)
{
	int app_errno = errno;
	void *target = bind_entry(entry, caller);
	errno = app_errno;
	return target;
}
