// Returns and indirect jumps find their copies through tables, whose slots lead to chains of
// landings. Each thread has the tables, beside its counters, as %gs is the only base that costs no
// register. Signal-safe, under the gate's lock.
#pragma once

#include "format/raw.h"
#include "sampler/count/units.h"

struct counters {
	uint64_t tables[LANDING_KINDS][TABLE_SLOTS];
	uint64_t counts[RAW_MAX_CODE_BLOCKS];
	struct counters *next;
};

void landings_init(void);
// For a new thread. NULL without memory.
struct counters *landings_add_counters(void);
void landings_after_fork(void);

// Lets the entry's landing be found. Only those that were used are chained, the newest first, so
// that a hot one is seldom behind another: a return to it would be mispredicted.
void landings_open(struct entry *entry, enum way way);
void landings_close(const struct entry *entry);
