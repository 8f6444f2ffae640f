// What a thread has long been waiting for in MPI, which explains a hang. Signal-safe; the thread's
// handler writes, and the raw writer reads alongside.
#pragma once

#include "sampler/calls.h"
#include "sampler/safe/output/raw_writer.h"

struct partners {
	uint64_t since, listed_at; // ticks; `since` is 0 while the list is being changed
	uint32_t node, count;
	struct partner list[RAW_MAX_PARTNERS];
};

extern list_partners *partners_lister;

// For a sample inside the call at `node`, in a wait that began at `since`.
void partners_update(struct partners *partners, uint32_t node, uint64_t since);
// Writes them if they are of the wait that began at `since`, and their node is among `nodes`.
void partners_write(struct raw_writer *writer, const struct partners *partners, uint64_t since,
		    uint32_t nodes);
