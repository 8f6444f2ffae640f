// What a thread's code did with memory, and the resident memory of a process.
#pragma once

#include "aggregate/import/nodes.h"

void import_memory(struct thread_import *import);
void memory_import_process(struct profile *profile, struct process *process,
			   const struct raw_process *raw);
