// The program's signal handlers run from copies too, and see the context that they would have seen
// alone, so that they can unwind from it, throw, or change it. Signal-safe.
#pragma once

#include "sampler/count/count.h"

#include <signal.h>

void handlers_init(const struct count_host *host);
// Takes over those that were set by code that ran uncounted.
void handlers_adopt_all(void);
// The system call, as the program would see it alone.
long handlers_sigaction(int number, uint64_t action, uint64_t old, uint64_t mask_size);

// Called by thunk number `thunk`, which found the stack pointer at `sp`.
__attribute__((visibility("hidden"))) void
handlers_run(int number, siginfo_t *info, ucontext_t *context, unsigned thunk, const uint64_t *sp);
