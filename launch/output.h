// Claims the directory that a run writes its profile into. One run never gets another's.
#pragma once

#include "aggregate/raw/job.h"
#include "launch/rank_form.h"

struct output {
	char *directory;     // as the user would name it
	char *raw_directory; // absolute
	bool created;
};

// Without a `wanted` name, takes the next sample-PROGRAM-N. `form` is NULL unless every rank calls
// this, and then all get the same directory.
bool output_claim(struct output *output, const char *wanted, const struct job *job,
		  const struct rank_form *form, GError **error);
// Claims PROFILE/counted/ in place of raw/. What an earlier counted run left there is removed, but
// not by ranks, which cannot agree on when.
bool output_claim_counted(struct output *output, const char *profile, const struct job *job,
			  const struct rank_form *form, GError **error);
void output_clear(struct output *output);

// Takes the claim back if nothing at all was recorded, and says whether it did.
bool output_remove_if_empty(const struct output *output);
