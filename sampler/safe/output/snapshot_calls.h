// The records of messages and waits, for snapshot.c. Signal-safe; one caller at a time.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "sampler/safe/sampling/thread_state.h"

void snapshot_write_channels(struct raw_writer *writer, bool whole);
void snapshot_write_histograms(struct raw_writer *writer, struct call_site *site, bool whole);

// How far a thread's logs had come. Taken before its nodes and sites are written, so that they
// name only those.
struct log_marks {
	uint32_t comm_events, lead_ups;
};
struct log_marks snapshot_mark_logs(const struct thread_state *thread);
void snapshot_write_logs(struct raw_writer *writer, struct thread_state *thread,
			 struct log_marks marks, bool whole);
