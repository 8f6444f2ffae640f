// A thread's trace with names, in the order of time and properly nested. Times are ns as in
// timelines. The profile's values must be loaded.
#pragma once

#include "aggregate/trace/file.h"
#include "profile/profile.h"

// What the spans of one site or construct share.
struct span_label {
	char *name; // "MPI_Send", "omp barrier"
	enum trace_kind kind;
	int construct;             // enum raw_construct_kind, or NONE for MPI
	bool is_start_of_team;     // a wait before the region's body, and not after it
	const struct frame *frame; // where the program asked for it, or NULL
	guint index;
};

struct trace_span {
	int64_t start, end;
	uint64_t amount; // bytes, or polls
	const struct span_label *label;
	guint first_comm_event, comm_events; // those that it completed
	int64_t in_polls;                    // the part of a loop's time that is inside its calls
};

struct trace_comm_event {
	int64_t posted;
	uint64_t id, sequence, bytes;
	const struct trace_channel *channel;
	const struct span_label *posted_in; // known once the walk has come there; may be NULL
	int world, tag;
	uint8_t role;
	bool is_blocking; // one call posted and completed it
};

// Reads the traces of a profile, one thread at a time.
typedef struct tracer {
	const struct profile *profile;
	const char *directory;
	char *problem; // the first damage that it has met, or NULL
	int process;
	struct trace_file *file;
	// Of the thread that was loaded last.
	GPtrArray *labels;
	GArray *spans, *comm_events;
} Tracer;

void tracer_init(struct tracer *tracer, const struct profile *profile, const char *directory);
void tracer_deinit(struct tracer *tracer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracer, tracer_deinit)

// Leaves `file` as that of the thread's process.
bool tracer_has_events(struct tracer *tracer, int thread);
// Returns whether it has any span.
bool tracer_load(struct tracer *tracer, int thread);

// Each is called in the order of time. A communication event is completed just before its span is
// left.
struct trace_visitor {
	void (*enter)(void *data, const struct trace_span *span);
	void (*post)(void *data, const struct trace_comm_event *comm_event);
	void (*complete)(void *data, const struct trace_comm_event *comm_event, int64_t time);
	void (*leave)(void *data, const struct trace_span *span); // or NULL
};
void tracer_walk(struct tracer *tracer, const struct trace_visitor *visitor, void *data);

// Rounds, and keeps what damaged input has made of a time within range.
static inline int64_t ns_from_seconds(double seconds)
{
	return seconds > 0 ? (int64_t)MIN(seconds * 1e9 + 0.5, 0x1p62) : 0;
}
