// What the stubs in the preloaded library and a shim know of each other. Assumes no MPI's ABI.
#pragma once

#include "sampler/calls.h"

enum entry {
#define ENTRY(symbol) ENTRY_##symbol,
#include "mpi-shim/entries.def"
	ENTRY_COUNT
};

// A shim's one export, under this name. Threads may race through both functions.
#define SHIM_SYMBOL "sample_run_mpi_shim"
struct shim {
	unsigned entry_count; // tells a shim that was left from another build
	// Takes what it needs of the loaded MPI from `find`. Returns the name of a symbol that it
	// cannot do without, or NULL when it is ready.
	const char *(*attach)(void *(*find)(const char *symbol));
	// Returns what an entry's stub should jump to, given the symbol's next definition.
	void *(*wrap)(enum entry entry, void *next);
};

// The timed call that a thread is in. It lives in the preloaded library, because only there is
// thread-local storage both fast and sure to be had.
struct open_call {
	struct call_site *site; // NULL between calls
	void *const *frame;
	const void *return_address;
	int handled_error; // that a handler of the program's has returned from, or 0
	// What it waits for: this many of `requests` or, if that is NULL, of `envelopes`.
	int awaited;
	bool needs_all; // of the requests
	const struct request_record *requests;
	struct envelope envelopes[2];
};
extern __thread struct open_call sample_run_mpi_open_call
	__attribute__((visibility("default"), tls_model("initial-exec")));
