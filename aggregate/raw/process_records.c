// What the raw file says of the trace.
#include "aggregate/raw/records.h"

void read_trace(struct reader *reader)
{
	struct raw_trace *trace = &reader->process->trace;
	trace->job_bytes = below(reader, 1ULL << 58);
	trace->size = below(reader, 1ULL << 58);
	trace->cut = below(reader, TRACE_CUTS);
	trace->cut_ticks = below(reader, 1ULL << 62);
	trace->error = (int)below(reader, 4096);
	g_array_set_size(trace->open, 0);
}

void read_trace_open(struct reader *reader)
{
	struct raw_open_span span = {.thread = below(reader, RAW_MAX_THREADS)};
	span.kind = below(reader, TRACE_KINDS);
	span.index = below(reader, 1ULL << 32);
	span.end = below(reader, 1ULL << 62);
	span.start = span.end - below(reader, span.end + 1);
	if (!reader->fields.failed)
		g_array_append_val(reader->process->trace.open, span);
}
