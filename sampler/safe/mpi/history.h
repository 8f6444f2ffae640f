// What a thread has been doing lately: finely for the last few samples, and ever more coarsely
// before. The part before a logged MPI call is kept as its lead-up, which tells why the call came
// late. Signal-safe; only the owning thread writes, from its handler or while it is busy.
#pragma once

#include "format/raw.h"
#include "sampler/safe/mpi/log.h"

// Between the ticks `start` and `end`, the thread spent `ns` in this activity at this node.
// A sample has `start` equal to `end`.
struct interval {
	uint64_t start, end, ns;
	uint32_t node;
	enum raw_activity activity;
};

struct lead_up_entry {
	struct log_header header;
	uint32_t lead_up;
	struct interval interval;
};

enum {
	HISTORY_RINGS = 7,
	HISTORY_RING_SIZE = 64
};

struct history {
	uint64_t total_ns;
	struct ring {
		uint32_t count;
		struct interval intervals[HISTORY_RING_SIZE];
	} rings[HISTORY_RINGS];
	// The lead-up that calls have asked for. It is taken at the next sample, which is the first
	// to know whether the thread has had its CPU.
	struct {
		uint64_t from, until;
		uint32_t priority;
	} wanted;
	uint32_t lead_ups;
	struct log log;
};

void history_add(struct history *history, struct interval interval);
// Returns the lead-up's number, or 0 if none will be kept.
uint32_t history_want_lead_up(struct history *history, uint64_t from, uint64_t until,
			      uint32_t priority);
void history_take_lead_up(struct history *history);
