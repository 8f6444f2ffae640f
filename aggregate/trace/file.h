// Reads a process's trace file (format/trace.h), for the merge and for exports alike.
#pragma once

#include "base/cursor.h"
#include "format/raw.h"
#include "format/trace.h"

struct trace_channel {
	uint64_t id, communicator;
	int peer; // a rank of the process's own world, RAW_OTHER_JOB, or negative for collectives
};

typedef struct trace_file {
	GBytes *bytes;
	GArray *channels;
	GHashTable *pieces; // a thread's number to an array of cursors over its events
	char *damage;       // why some or all of it is missing, or NULL
} TraceFile;

// Keeps what comes before any damage. The file may have grown past `size`, which is ignored.
struct trace_file *trace_file_read(const char *profile_directory, const char *name, uint64_t size);
void trace_file_free(struct trace_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceFile, trace_file_free)

// Times are ticks. Indices of sites, constructs and nodes are for the caller to check.
struct trace_event {
	enum trace_kind kind;
	uint32_t index;
	uint64_t start, end; // both a communication event's post
	uint64_t amount;     // bytes, or polls
	uint64_t in_polls;   // the part of a loop's ticks that is inside its calls
	// Of a call.
	uint64_t began;
	uint32_t node;
	// Of a communication event.
	const struct trace_channel *channel;
	uint64_t id, sequence;
	enum raw_role role;
	int tag;
	bool is_unnumbered;
};

struct trace_reader {
	const struct trace_file *file;
	const GArray *pieces;
	guint next_piece;
	struct cursor cursor; // fails at an impossible event
	uint64_t ticks;
};

struct trace_reader trace_reader_begin(const struct trace_file *file, unsigned thread_number);
bool trace_reader_next(struct trace_reader *reader, struct trace_event *event);
// For a reader that pauses: gives back the memory that holds its part of the file.
void trace_reader_release(const struct trace_reader *reader);
