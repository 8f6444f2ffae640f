// OpenMP's part in turning raw threads into values.
#pragma once

#include "aggregate/import/nodes.h"

int openmp_context(struct places *places, int parent, enum raw_construct_kind kind, int region);

// Whether the runtime started the thread, as opposed to the program.
bool openmp_is_worker(const struct raw_thread *raw);

// Where a construct stands in the code.
int openmp_location(struct thread_import *import, const struct raw_construct *construct);

// Adds the thread's waits to its values, and packs its constructs. Samples during a wait have no
// stack, so their nodes get the context of most of that construct's waiting.
void openmp_import(struct thread_import *import);

// Charges the time that workers were idle to what their masters did meanwhile. Together the workers
// then fill the whole run as many times as the most that were in teams at once, however long each
// lived. `threads` are those of the process, in its order.
void openmp_charge_idle(struct places *places, const struct raw_process *raw,
			struct imported_thread *threads);
