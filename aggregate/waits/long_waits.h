// Keeps the longest single waits, which a timeline that has grown coarse may miss.
#pragma once

#include "aggregate/waits/job_logs.h"

void record_long_waits(const struct job_logs *logs);
