// What the readers of a raw file's records share. A field that is out of range fails the record.
#pragma once

#include "aggregate/raw/reader.h"
#include "base/cursor.h"
#include "base/interner.h"

struct reader {
	struct raw_process *process;
	struct raw_thread *thread;
	GHashTable *threads_by_number;
	struct interner block_slots;
	struct cursor fields;
};

static inline uint64_t number(struct reader *reader)
{
	return cursor_number(&reader->fields);
}

static inline uint64_t below(struct reader *reader, uint64_t limit)
{
	return cursor_below(&reader->fields, limit);
}

// Nine years. Anything beyond is damage, and could overflow a sum.
static inline uint64_t duration(struct reader *reader)
{
	return below(reader, 1ULL << 58);
}

// In raw_messages.c.
void read_clock_rate(struct reader *reader);
void read_channel(struct reader *reader);
void read_site_class(struct reader *reader);
void read_logs(struct reader *reader);
void read_comm_event(struct reader *reader);
void read_lead_up(struct reader *reader);
void read_timeline(struct reader *reader);
// In trace/records.c.
void read_trace(struct reader *reader);
void read_trace_open(struct reader *reader);
