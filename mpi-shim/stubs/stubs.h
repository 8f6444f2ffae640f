// The part of the MPI shim that is in the preloaded library. It links no MPI and assumes no ABI.
#pragma once

#include "mpi-shim/shim.h"
#include "sampler/dso.h"

#pragma GCC visibility push(hidden)

// jumps.S
extern const char stubs_begin[], stubs_end[];
extern void *stub_targets[ENTRY_COUNT];

// names.c
const char *stub_name(enum entry entry);
bool stub_has_mpi_prefix(const char *symbol);
bool stub_is_named(const char *symbol);
// Whether the symbol is a timed call as any binding spells it, such as mpi_send_.
bool stub_is_call_in_any_binding(const char *symbol);

// next.c: the definition that `caller` would have reached without us, or NULL. It stays loaded.
void *stub_next_definition(const char *symbol, const void *caller);
// Whether any module but ours defines the symbol.
bool stub_is_defined_elsewhere(const char *symbol);

// load.c: the shim for the loaded MPI, or NULL after telling the sampler why there is none.
const struct shim *stub_load_shim(const void *caller);

// between.c: the callback for sample_run_call_skip.
bool stub_is_between(const char *module_path, const void *pc);

// weak.c: clears the weak references that only our stubs satisfied, in modules not seen before.
void stub_clear_weak_references(void);

// Called from jumps.S, with a call's first two arguments. They return where it should go.
void *stub_bind(void *first, void *second, enum entry entry, const void *caller);
void *stub_route_dlsym(void *handle, const char *symbol);

#pragma GCC visibility pop
