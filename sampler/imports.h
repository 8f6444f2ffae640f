// Changes what the symbols that a loaded module imports are bound to.
#pragma once

#include "sampler/dso.h"

// How many modules the process had ever loaded and unloaded at the last visit. Starts as 0.
struct load_history {
	unsigned long long loads, unloads;
	unsigned listed;  // in our namespace, whereas loads and unloads count libunwind's too
	unsigned lasting; // listed at the first visit; these are taken never to be unloaded
};

// Visits the modules that have come since the last time, once they are relocated, and perhaps
// older ones again. It waits for the dynamic linker's lock, and keeps errno.
void imports_visit_new(struct load_history *seen, void (*visit)(const struct dso *dso));

// Visits each place in the module that the dynamic linker fills with the address of a symbol.
void imports_visit_slots(const struct dso *dso,
			 void (*visit)(const struct dso *dso, const char *name, const void **slot));
// Whether the slot is one of the PLT's.
bool imports_is_call(const struct dso *dso, const void **slot);

// Only during a visit, whose lock keeps two threads off one page.
void imports_set_slot(const struct dso *dso, const void **slot, const void *value);

// The version that the module asks for of its symbol with this index, or "".
const char *imports_version(const struct dso *dso, size_t symbol);
