// The steps from the threads' logs to waits and their causes.
#pragma once

#include "aggregate/waits/job_logs.h"

// Once the profile has all threads and their values: works the waits out, and stores them.
// All processes of the logs' team call it, and the first gets the results. `trace_window` is as for
// trace_match.
void waits_find(struct job_logs *logs, const char *profile_directory, guint trace_window);
