// The shim as the stubs see it, and what its wrappers share.
#include "mpi-shim/wrapper.h"

#define BY_HAND(name, kind) const char name_##name[] = "MPI_" #name;
#define CALL(name, kind, parameters, bytes) BY_HAND(name, kind)
#include "format/calls.def"

void *next_definitions[ENTRY_COUNT];

static void *wrap(enum entry entry, void *next)
{
	static void *const wrappers[ENTRY_COUNT] = {
#define ENTRY(symbol) timed_##symbol,
#include "mpi-shim/entries.def"
	};
	__atomic_store_n(&next_definitions[entry], next, __ATOMIC_RELAXED);
	return wrappers[entry];
}

__attribute__((visibility("default")))
const struct shim sample_run_mpi_shim = {ENTRY_COUNT, library_attach, wrap};

// A call that is really nested lies deeper on the stack than the open one, whose return address
// is then still in place: above the saved frame pointer, on x86-64 and AArch64 alike.
void call_end_if_abandoned(void *const *frame)
{
	const struct open_call *open = &sample_run_mpi_open_call;
	const uintptr_t address_bits = (1ULL << 48) - 1; // AArch64 may sign the rest
	if (frame >= open->frame ||
	    (((uintptr_t)open->frame[1] ^ (uintptr_t)open->return_address) & address_bits))
		call_end(open->site, 0);
}
