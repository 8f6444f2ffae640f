// The steps from the threads' logs to waits and their causes.
#pragma once

#include "aggregate/waits/job_logs.h"

// Once the profile has all threads and their values: works the waits out, and stores them.
void waits_find(struct job_logs *logs);
