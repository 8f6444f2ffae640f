// A loop's evidence in words, for findings, listings and the page. Results are the caller's to
// free.
#pragma once

#include "analysis/loops/diagnosis.h"

// Its name, or "an array of 160 MB".
char *array_in_words(const struct array_access *access);
// "it calls exp"; NULL if there is none.
char *obstacle_in_words(const struct diagnosis *diagnosis);
// "Bound by a stride. Scalar: ..."
char *diagnosis_in_words(const struct profile *profile, const struct diagnosis *diagnosis);
// "line 12 updates a: stride 24,000 B, over ~72 MB, from L2"
char *access_in_words(const struct array_access *access);
