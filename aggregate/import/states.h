// Places a thread's time that is neither sampled nor timed: in the kernel, off the CPU, or unseen.
#pragma once

#include "aggregate/import/nodes.h"

// After the thread's samples and timed calls.
void import_states(struct thread_import *import);
