// Pairs a trace of any size in bounded memory. It reads all threads up to a moment, matches the
// calls whose partners are then at hand, keeps what the others will need, and reads on.
#pragma once

#include "aggregate/waits/job_logs.h"

// Gives each log the matched calls of its trace, reading about `window` communication events at a
// time, or a default number for 0. Does nothing, and returns false, unless every thread has its
// whole trace: the logs are a fair sample, and a trace that lacks the late rank is not.
bool trace_match(struct job_logs *logs, const char *profile_directory, guint window);
