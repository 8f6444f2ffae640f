// Reads the communication events of the threads' traces into their logs, a few at a time.
#pragma once

#include "aggregate/trace/file.h"
#include "aggregate/waits/job_logs.h"

struct event_stream {
	struct job_logs *logs;
	int thread, world;
	struct trace_reader reader;
	const int *members; // by channel: how many processes have it
	GArray *logged;     // the events that the log had; only those have lead-ups
	struct interner strata;
	int64_t last_end; // of the call that was read last
};

struct event_streams {
	GArray *all;                // one for each thread with MPI calls
	GPtrArray *files, *members; // by process, or NULL
};

// Takes the events out of the logs. Fails, and changes none, unless all have a whole trace.
bool event_streams_open(struct event_streams *streams, struct job_logs *logs,
			const char *profile_directory);
void event_streams_close(struct event_streams *streams);

// Appends whole calls to the thread's log, until they have `least` events. Returns how many.
guint event_stream_read(struct event_stream *stream, guint least);
