// A log of bounded size that keeps the entries of the highest priority. When it is full, its
// threshold rises. One thread writes, and the raw writer reads alongside. Signal-safe.
#pragma once

#include "sampler/safe/system/sys.h"

// Every entry starts with one.
struct log_header {
	uint32_t serial; // 0 while it is being changed
	uint32_t priority;
};

struct log {
	char *entries;
	uint32_t entry_size, capacity, cursor;
	uint32_t threshold, serial;
	uint32_t written; // belongs to the raw writer
};

// False without memory, after which the log takes nothing.
bool log_init(struct log *log, uint32_t entry_size, uint32_t capacity);
// Copies the entry, whose priority must be set, unless that is below the threshold.
void log_add(struct log *log, const struct log_header *entry);
// Copies the entry in a slot, if it is kept and its serial is after `from` and at most `to`.
bool log_read(const struct log *log, uint32_t slot, uint32_t from, uint32_t to,
	      struct log_header *entry);
