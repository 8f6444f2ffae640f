// Weighs each location's mix of instructions by its samples (docs/loops.md).
#pragma once

#include "analysis/summaries/attribution.h"
#include "profile/values.h"
#include "profile/work.h"

struct sampled_sums {
	struct profile *profile;
	int metric;                   // whose samples weigh; NONE without mixes
	struct sampled_work *units;   // by slot: of one instruction
	struct sampled_work *by_slot; // own
	struct sampled_work of_thread;
};

void sampled_sums_init(struct sampled_sums *sums, struct profile *profile,
		       const struct attribution *attribution);
void sampled_sums_deinit(struct sampled_sums *sums);
void sampled_sums_add(struct sampled_sums *sums, int slot, const struct value *value);
// Gives the thread what was added since the last call.
void sampled_sums_close_thread(struct sampled_sums *sums, int thread);
void sampled_sums_fill_rows(struct sampled_sums *sums, const struct attribution *attribution);
