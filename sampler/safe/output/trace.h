// Every MPI call and OpenMP construct of a thread, kept until the helper has written it
// (format/trace.h). Signal-safe; only the thread adds, from its handler or while it is busy.
#pragma once

#include "format/trace.h"
#include "sampler/safe/mpi/comm_events.h"

enum {
	TRACE_CHUNK_SIZE = 64 << 10
};

// Holds whole events, and few enough for one block of the file.
struct trace_chunk {
	struct trace_chunk *next; // set once this one is full, after which the writer may free it
	uint32_t used;
	uint8_t bytes[TRACE_CHUNK_SIZE - 64];
};

struct trace {
	struct trace_chunk *last;
	uint64_t ticks;   // of the last event
	uint32_t allowed; // bytes that it has drawn from the process's share, and not yet used
	struct {
		uint64_t start, end, count, ticks;
		uint32_t site;
	} polls; // the loop that is going on
	// These belong to the writer, once the thread has set the first.
	struct trace_chunk *first;
	uint32_t written;
};

// An event that has no more than its times.
struct trace_span {
	enum trace_kind kind;
	uint32_t index;
	uint64_t start, end;
};

extern struct tracing {
	bool is_on;
	uint64_t job_bytes; // 0 without --trace
	enum trace_cut cut;
	uint64_t cut_ticks;
} tracing;

static inline bool trace_is_on(void)
{
	return __builtin_expect(__atomic_load_n(&tracing.is_on, __ATOMIC_RELAXED), false);
}

// Also in a forked child. The ranks share `job_bytes` evenly, and 0 turns tracing off.
void trace_start(uint64_t job_bytes);
// Ends the trace of all threads. The first reason holds.
void trace_stop(enum trace_cut why);

// These add to the calling thread's trace.
void trace_add_span(enum trace_kind kind, uint32_t index, uint64_t start, uint64_t end);
void trace_add_call(const struct ended_call *call, const struct comm_event *ended, uint32_t count);
// Also for an event that the open call has no room for.
void trace_add_comm_event(const struct comm_event *event);
void trace_end_polls(void);
