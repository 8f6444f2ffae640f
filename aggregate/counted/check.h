// Compares a counted run with the plain one.
#pragma once

#include "aggregate/counted/run.h"

// Why its counts are of no use, or NULL. `may_fix` is set if files that are put in place later
// could change that. The caller frees it.
char *counted_refusal(const struct counted_run *run, const struct profile *plain, bool *may_fix);

// The profile's module that is this very build, or NONE.
int module_of_build(const struct profile *profile, const struct binary_identity *identity);
// The profile's module of which the counted run had another build in this one's place, or NONE.
int module_replaced_by(const struct counted_run *run, const struct profile *plain,
		       const struct binary_identity *identity);
