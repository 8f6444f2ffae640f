// The trace's part in the merge. Its events stay in trace/, which no view reads: the profile gets
// only what is needed to name them.
#pragma once

#include "aggregate/import/nodes.h"

// For a process that was read from `raw_path`: fills in its `trace`, and each thread's
// `is_traced`.
void trace_import_file(struct raw_process *raw, const char *raw_path);
void trace_import_process(struct profile *profile, struct process *process,
			  const struct raw_process *raw);
// The thread's key (profile/trace_key.h), or NULL without a trace.
GBytes *trace_import_key(struct thread_import *import);

// Once the times are settled: says how large the trace is, or where it was cut.
void trace_add_notes(struct profile *profile);
