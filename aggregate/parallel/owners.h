// What the owners of the threads do for the first process once the files are read (docs/scale.md):
// they find their threads' waits, and add up their values.
#pragma once

#include "aggregate/parallel/translation.h"
#include "aggregate/waits/job_logs.h"
#include "analysis/summaries/summarize.h"

// In the first process, when the ranks are settled and before waits_find. Frees the translations.
void owners_brief(const struct job_logs *logs, struct translation *translations);
// For summarize_with, with the job's logs as its data.
void owners_add_ranks(void *logs, struct rank_sums *sums, const struct sum_plan *plan,
		      const GArray *threads);

// All that the other processes do.
void owners_serve(struct team *team);
