// Computes the rows of every view from the threads' values.
#pragma once

#include "aggregate/selection.h"

// Replaces the profile's rows by those of the selected threads, whose values must be loaded.
void summarize(struct profile *profile, const struct selection *selection);

// Whether a view's spread over the ranks is that of the total and not of the own time.
static inline bool view_spreads_total(enum view view)
{
	return view == VIEW_TREE || view == VIEW_CALLS;
}

// The rows of one view, costliest first, as pointers into the profile.
GPtrArray *rows_of_view(const struct profile *profile, enum view view);
