// Follows each group of waits to the rank that began it.
#pragma once

#include "aggregate/waits/job_logs.h"

// Appends to the thread logs' values, and sets the threads' waiting time.
void record_waits_with_causes(struct job_logs *logs);
