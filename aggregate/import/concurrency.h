// How many threads of a process worked at once.
#pragma once

#include "aggregate/import/imported.h"

// Sets `at_once` in each of the threads, which are those of the process in its order.
void concurrency_measure(const struct raw_process *raw, struct imported_thread *threads);
