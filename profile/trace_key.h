// What the indices in a thread's trace stand for, as its `trace` in thread_values.
#pragma once

#include "format/trace.h"
#include "profile/blob.h"

struct trace_construct {
	int kind, location;
};

typedef struct trace_key {
	GArray *sites;      // int: a context of the call
	GArray *constructs; // struct trace_construct
	GArray *open;       // struct raw_open_span, without its thread
} TraceKey;

void trace_key_init(struct trace_key *key);
void trace_key_deinit(struct trace_key *key);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceKey, trace_key_deinit)

extern const struct blob_format trace_key_format;

GBytes *trace_key_pack(const struct trace_key *key);
void trace_key_unpack(struct trace_key *key, GBytes *packed);

// As in timelines: seconds since the run's first thread began.
static inline double process_time_s(const struct process *process, int64_t ticks)
{
	return process->clock_s +
	       (double)(int64_t)((uint64_t)ticks - process->clock_ticks) * process->tick_s;
}
