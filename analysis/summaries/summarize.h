// Computes the rows of every view from the threads' values.
#pragma once

#include "analysis/selection.h"

// Replaces the profile's rows by those of the selected threads, whose values must be loaded.
void summarize(struct profile *profile, const struct selection *selection);

// The rows of one view, costliest first, as pointers into the profile.
GPtrArray *rows_of_view(const struct profile *profile, enum view view);
