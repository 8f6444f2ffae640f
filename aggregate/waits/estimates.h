// From the waits of a thread's logged calls to those of all its calls.
#pragma once

#include "aggregate/waits/job_logs.h"

// Fills in the strata. With several hosts, even a whole log gives only an estimate.
void estimate_waits(const struct job_logs *logs, struct thread_log *log);
