// Keeps the longest single waits, which a timeline that has grown coarse may miss.
#pragma once

#include "aggregate/waits/job_logs.h"

void long_waits_add(const struct job_logs *logs, int thread, const struct matched_call *call);
void long_waits_finish(const struct job_logs *logs);
