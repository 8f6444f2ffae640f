// What the indices in a thread's trace stand for, as its `trace` in thread_values. Packed as LEB128
// numbers: each array's length and then its items' fields in order, with ids plus 1.
#pragma once

#include "format/trace.h"
#include "profile/profile.h"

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

GBytes *trace_key_pack(const struct trace_key *key);
// Into an empty key. False if it is damaged, or names what the profile lacks.
bool trace_key_unpack(struct trace_key *key, const struct profile *profile, GBytes *packed);

// As in timelines: seconds since the run's first thread began.
static inline double process_time_s(const struct process *process, int64_t ticks)
{
	return process->clock_s +
	       (double)(int64_t)((uint64_t)ticks - process->clock_ticks) * process->tick_s;
}
