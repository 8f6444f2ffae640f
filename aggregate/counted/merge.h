// Adds the counts of a counted run to the profile of a plain one, in memory.
#pragma once

#include "aggregate/merge.h"

enum counted_outcome {
	COUNTED_RUNNING, // nothing was done but to leave a hint
	COUNTED_SETTLED, // the counts are in the profile, or a warning says why they are of no use
	COUNTED_UNSETTLED, // the same warning, but files that are missing may yet arrive
};

// From counted/ in the profile's directory. They replace earlier counts. The profile needs its
// values, and the rows of all its threads.
enum counted_outcome counted_merge(struct profile *profile, const char *directory,
				   const struct merge_options *options);

// Gives a new merge of a plain run the counts that an earlier merge of it had.
void counted_carry_over(struct profile *profile, const struct profile *stored);
