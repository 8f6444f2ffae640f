// Brings the times of several hosts onto one clock. Their own may be seconds apart.
#pragma once

#include "aggregate/waits/job_logs.h"

// `parties` are all of the ledger's, as pointers, with equal IDs together.
void clocks_align(struct ledger *ledger, const GPtrArray *parties);

// How many, from the one at `first` on, have its ID.
static inline guint parties_with_id(const GPtrArray *parties, guint first)
{
	struct party *const *all = (struct party **)parties->pdata;
	guint end = first + 1;
	while (end < parties->len && all[end]->id == all[first]->id)
		end++;
	return end - first;
}
