// Loads libunwind for sampler/safe/stacks/rule.c, as far apart from the program as the C library
// allows.
#pragma once

#include "sampler/safe/system/sys.h"

// Leaves libunwind.space NULL if it cannot.
void unwinder_load(void);

// The program may be using the same libunwind, so our wrappers need to know this. Signal-safe.
bool unwinder_is_at(const void *pc);
extern THREAD_LOCAL bool unwinder_is_loading;
