// The trace of one process (--trace). It has the name, header and blocks of the raw file,
// but is only ever appended to. RAW_TRACE_EVENTS records carry each thread's events, in the
// order in which they ended.
#pragma once

#include <stdint.h>

// An event is LEB128 numbers: its index shifted by TRACE_KIND_BITS with its kind, a time, and the
// rest as below. Times are ticks. The leading time is a step from the previous event's.
enum trace_kind {
	// Of a channel, completed by the next TRACE_CALL: when it was posted, raw_role, sequence
	// number, tag, bytes
	TRACE_COMM_EVENT,
	// At a site: end, length, node or 0, bytes, how long it had been polled for
	TRACE_CALL,
	// A loop of polls that found nothing, the first at this site: end, length, their number,
	// the ticks inside them
	TRACE_POLLS,
	// In an OpenMP construct, and waiting at one: end, length
	TRACE_INSIDE,
	TRACE_WAIT,
	TRACE_KINDS,
	TRACE_KIND_BITS = 3,
	TRACE_UNNUMBERED = 64, // added to a role; as in RAW_COMM_EVENT
};

// What had not ended when the trace was last written.
struct raw_open_span {
	uint32_t thread, index;
	enum trace_kind kind;
	uint64_t start, end; // ticks
};

// Why a trace ends early.
enum trace_cut {
	TRACE_WHOLE,
	TRACE_FULL,
	TRACE_NO_MEMORY,
	TRACE_NOT_WRITTEN,
	TRACE_CUTS
};

// A step may go back, so it has its sign in the lowest bit.
static inline uint64_t trace_step(uint64_t from, uint64_t to)
{
	return to >= from ? (to - from) << 1 : (from - to) << 1 | 1;
}

static inline uint64_t trace_take_step(uint64_t from, uint64_t step)
{
	return step & 1 ? from - (step >> 1) : from + (step >> 1);
}
